// Package leaktest fails a test that leaves goroutines behind. A library for
// this would stand in the module graph of every program that uses ours.
package leaktest

import (
	"fmt"
	"os"
	"runtime/pprof"
	"strings"
	"testing"
	"time"
)

// patience is how often to look for a goroutine's end, at least 1 ms apart.
// Looks are counted, not timed, so a suspended process is not taken for a leak.
const patience = 2000

// Check fails the test if a goroutine that starts after the call outlives the
// test. The test must not be parallel.
func Check(t testing.TB) {
	before := goroutines()
	t.Cleanup(func() {
		if err := awaitEnd(before, patience); err != nil {
			t.Error(err)
		}
	})
}

// Main is a TestMain that fails if a goroutine outlives all the tests.
func Main(m *testing.M) {
	before := goroutines()
	if m.Run() != 0 {
		return
	}
	if err := awaitEnd(before, patience); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// awaitEnd waits until no goroutine is left but those in before.
func awaitEnd(before map[string]string, looks int) error {
	var left []string
	for range looks {
		left = left[:0]
		for id, stack := range goroutines() {
			// The first use of os/signal, as by a fuzz test, starts one for good.
			if before[id] == "" && !strings.Contains(stack, "os/signal.loop") {
				left = append(left, stack)
			}
		}
		if len(left) == 0 {
			return nil
		}
		time.Sleep(time.Millisecond)
	}
	return fmt.Errorf("leaked goroutines: %d\n\n%s", len(left), strings.Join(left, "\n\n"))
}

// goroutines returns the stack of each goroutine, by its id.
func goroutines() map[string]string {
	var dump strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // a Builder cannot fail
	stacks := map[string]string{}
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		id, _, _ := strings.Cut(stack, " [")
		stacks[id] = stack
	}
	return stacks
}
