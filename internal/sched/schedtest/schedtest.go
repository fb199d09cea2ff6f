// Package schedtest runs the scheduler's searches as Go tests.
package schedtest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/testmode"
)

var (
	replay = flag.String("sched.replay", "", "run only this `schedule`, as printed by a failure")
	seed   = flag.Uint64("sched.seed", 0, "add this `number` to the seed of every search")

	schedules int
)

// Exhaust fails t unless scenario passes every schedule with at most the given
// number of preemptions. Under -short the bound is one lower.
func Exhaust(t *testing.T, preemptions int, scenario func()) {
	t.Helper()
	if testing.Short() {
		preemptions = max(preemptions-1, 0)
	}
	Check(t, sched.Search{Preemptions: preemptions}, scenario)
}

// Sample fails t unless scenario passes the given number of PCT schedules.
// Under -short it draws a tenth as many.
func Sample(t *testing.T, samples int, scenario func()) {
	t.Helper()
	if testing.Short() {
		samples = max(samples/10, 1)
	}
	Check(t, sched.Search{Samples: samples, Preemptions: 5}, scenario)
}

// Check fails t, with a trace, unless scenario passes the search.
func Check(t *testing.T, search sched.Search, scenario func()) {
	t.Helper()
	var failure *sched.Failure
	if *replay != "" {
		var err error
		if failure, err = search.Replay(scenario, *replay); err != nil {
			t.Fatal(err)
		}
	} else {
		search.Seed += *seed
		result := search.Explore(scenario)
		schedules += result.Schedules
		failure = result.Failure
		t.Logf("%d schedules", result.Schedules)
	}
	if failure != nil {
		t.Fatalf("%v\nreplay with: -run '^%s$' -sched.replay=%s",
			failure, strings.ReplaceAll(t.Name(), "/", "$/^"), failure.Replay)
	}
}

// Main is a TestMain that prints how many schedules ran. Unless -run or -skip
// leaves tests out, it also fails if a rare path whose name has one of the
// prefixes never ran.
func Main(m *testing.M, pathPrefixes ...string) {
	debug.SetGCPercent(400) // a search makes much garbage and keeps little
	start := time.Now()
	code := m.Run()
	fmt.Printf("%d schedules in %v\n", schedules, time.Since(start).Round(time.Millisecond))
	if code == 0 && ranEveryTest() && !reportPaths(pathPrefixes) {
		code = 1
	}
	os.Exit(code)
}

func ranEveryTest() bool {
	return !slices.ContainsFunc([]string{"test.run", "test.skip", "test.list", "sched.replay"}, func(name string) bool {
		return flag.Lookup(name).Value.String() != ""
	})
}

func reportPaths(prefixes []string) (allRan bool) {
	allRan = true
	counts := testmode.PathCounts()
	for _, prefix := range prefixes {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
		if len(names) == 0 {
			fmt.Printf("FAIL: no rare path begins with %q\n", prefix)
			allRan = false
		}
		for _, name := range names {
			if counts[name] == 0 {
				fmt.Printf("FAIL: the rare path %q never ran\n", name)
				allRan = false
			} else if testing.Verbose() {
				fmt.Printf("%12d  %s\n", counts[name], name)
			}
		}
	}
	return allRan
}
