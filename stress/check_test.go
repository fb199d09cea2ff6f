package stress_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/leaktest"
	"github.com/concurrent/concurrent/stress"
	"github.com/concurrent/concurrent/stress/internal/gallery"
	"github.com/concurrent/concurrent/stress/internal/plainmap"
)

// brief runs each kind of scenario once.
var brief = stress.Config{Duration: time.Nanosecond}

func newLocked() stress.Map { return new(plainmap.Locked[int, int]) }

func TestChmPasses(t *testing.T) {
	summary, err := stress.Run(func() *chm.Map[int, int] { return new(chm.Map[int, int]) }, stress.Config{Duration: time.Second})
	require.NoError(t, err)
	assert.Len(t, summary.Tested(), 13)
}

// piecemealClear deletes one key at a time, as sync.Map's contract allows.
type piecemealClear struct{ stress.Map }

func (m piecemealClear) Clear() {
	m.Range(func(key, _ int) bool {
		m.Delete(key)
		return true
	})
}

func TestSoundMapsPass(t *testing.T) {
	leaktest.Check(t)
	colliding := chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 { return uint64(key % 8) }}
	for name, newMap := range map[string]func() stress.Map{
		"sync.Map":             func() stress.Map { return stress.Adapt(new(sync.Map)) },
		"locked":               newLocked,
		"gallery, no fault":    func() stress.Map { return gallery.New(gallery.None) },
		"piecemeal Clear":      func() stress.Map { return piecemealClear{newLocked()} },
		"chm of any":           func() stress.Map { return stress.Adapt(new(chm.Map[any, any])) },
		"chm with eight codes": func() stress.Map { return chm.NewHashed[int, int](colliding) },
	} {
		t.Run(name, func(t *testing.T) { stress.CheckWith(t, newMap, stress.Config{Duration: 150 * time.Millisecond}) })
	}
}

func TestSoundMapPassesOnOneCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	stress.CheckWith(t, func() stress.Map { return stress.Adapt(new(sync.Map)) }, brief)
}

func TestSummaryWarnsOfLittleOverlap(t *testing.T) {
	assert.Contains(t, stress.Summary{Calls: 1000, Overlaps: 2}.String(), "few calls overlapped")
	assert.NotContains(t, stress.Summary{Calls: 1000, Overlaps: 200}.String(), "few calls overlapped")
}

// recorder is a test that keeps its failure.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Fatal(args ...any) { r.Fatalf("%s", fmt.Sprint(args...)) }

func (r *recorder) Fatalf(format string, args ...any) {
	r.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func failureOf[M stress.Basic](t *testing.T, newMap func() M, config stress.Config) string {
	t.Setenv("TMPDIR", t.TempDir())
	r := &recorder{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { stress.CheckWith(r, newMap, config) })
	wg.Wait()
	return r.failure
}

func faulty(fault gallery.Fault) func() stress.Map {
	return func() stress.Map { return gallery.New(fault) }
}

func capture(t *testing.T, pattern, text string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	require.NotNil(t, match, "no %s in:\n%s", pattern, text)
	return match[1]
}

func TestWrongAnswerGivesHistorySeedAndTimeline(t *testing.T) {
	failure := failureOf(t, faulty(gallery.RangeStopsOnlyItsBucket), stress.Config{Duration: time.Minute})
	assert.True(t, strings.HasPrefix(failure, "stress: wrong answer: Range went on after its callback returned false.\n"), failure)
	assert.Contains(t, failure, "no atomic map could produce")
	assert.Contains(t, failure, "after its callback returned false")
	assert.Less(t, strings.Count(failure, "\n"), 16, failure)
	page, err := os.ReadFile(capture(t, `timeline: (.*)`, failure))
	require.NoError(t, err)
	assert.Contains(t, string(page), "after its callback returned false")

	seed := capture(t, `STRESS_REPLAY=(\d+)`, failure)
	t.Setenv("STRESS_REPLAY", seed)
	replayed := failureOf(t, faulty(gallery.RangeStopsOnlyItsBucket), stress.Config{Duration: time.Minute})
	assert.Equal(t, seed, capture(t, `seed: (\d+)`, replayed))
	assert.Equal(t, capture(t, `scenario: (.*)`, failure), capture(t, `scenario: (.*)`, replayed))
}

func TestHangGivesStacks(t *testing.T) {
	config := stress.Config{Duration: time.Minute, HangTimeout: 400 * time.Millisecond}
	failure := failureOf(t, faulty(gallery.RangeHoldsBucketLock), config)
	assert.Contains(t, failure, "hang: no call returned for 400ms")
	assert.Contains(t, failure, "gallery.(*Map).Range")
	assert.Contains(t, failure, "NoCallsInRange")
	assert.Contains(t, failure, "seed: ")
}

func TestNoCallsInRangeSuitsAMapThatLocksDuringRange(t *testing.T) {
	config := stress.Config{Duration: 200 * time.Millisecond, NoCallsInRange: true}
	stress.CheckWith(t, faulty(gallery.RangeHoldsBucketLock), config)
}

// crashing calls crash with its lock held, so that other goroutines hang.
type crashing struct {
	stress.Map
	mu    sync.Mutex
	crash func()
}

func (m *crashing) Swap(int, int) (int, bool) {
	m.mu.Lock()
	m.crash()
	return 0, false
}

func TestCrashIsReported(t *testing.T) {
	for want, crash := range map[string]func(){
		"panic: out of slots": func() { panic("out of slots") },
		"runtime.Goexit":      runtime.Goexit,
	} {
		failure := failureOf(t, func() stress.Map { return &crashing{Map: newLocked(), crash: crash} }, stress.Config{})
		assert.Contains(t, failure, want)
		assert.Contains(t, failure, "(*crashing).Swap")

		_, err := stress.Run(func() stress.Map { crash(); return nil }, brief)
		var inNewMap *stress.Failure
		require.ErrorAs(t, err, &inNewMap)
		assert.Equal(t, stress.Panic, inNewMap.Kind)
		assert.ErrorContains(t, inNewMap.WriteTimeline(io.Discard), "no timeline")
	}
}

// ranging replaces a map's Range.
type ranging struct {
	stress.Map
	walk func(m stress.Map, f func(key, value int) bool)
}

func (m ranging) Range(f func(key, value int) bool) { m.walk(m.Map, f) }

func TestBreachesOfRangeAreNamed(t *testing.T) {
	for want, walk := range map[string]func(stress.Map, func(int, int) bool){
		"did not visit": func(stress.Map, func(int, int) bool) {},
		"twice": func(m stress.Map, f func(int, int) bool) {
			m.Range(func(key, value int) bool {
				for f(key, value) { // a cycle in a chain
				}
				return false
			})
		},
		"Range visited (777777,": func(m stress.Map, f func(int, int) bool) {
			more, visited := true, false
			m.Range(func(key, value int) bool {
				more, visited = f(key, value), true
				return more
			})
			if more && visited {
				f(777777, 1)
			}
		},
	} {
		// The first scenario of this seed is small, and its only Range is the last.
		config := stress.Config{Seed: 11, Replay: true}
		assert.Contains(t, failureOf(t, func() stress.Map { return ranging{newLocked(), walk} }, config), want)
	}
}

type neverClears struct{ stress.Map }

func (neverClears) Clear() {}

func TestClearMustDelete(t *testing.T) {
	failure := failureOf(t, func() stress.Map { return neverClears{newLocked()} }, stress.Config{Duration: time.Minute})
	assert.Contains(t, failure, "Clear()")
}

// dirtyMisses returns a value with each miss.
type dirtyMisses struct{ stress.Map }

func (m dirtyMisses) Load(key int) (int, bool) {
	if value, ok := m.Map.Load(key); ok {
		return value, true
	}
	return 7, false
}

func TestAValueOnAMissIsReportedUnlessThereIsWorse(t *testing.T) {
	failure := failureOf(t, func() stress.Map { return dirtyMisses{newLocked()} }, stress.Config{Duration: 50 * time.Millisecond})
	assert.Contains(t, failure, "but returned 7 and not the zero value")
	failure = failureOf(t, func() stress.Map { return dirtyMisses{neverClears{newLocked()}} }, stress.Config{Duration: time.Minute, Seed: 8, Replay: true})
	assert.Contains(t, failure, "Clear()")
}

func TestInconclusiveIsNoPass(t *testing.T) {
	if runtime.GOMAXPROCS(0) < 2 || runtime.NumCPU() < 2 {
		t.Skip("porcupine is needed only for calls that overlap")
	}
	_, err := stress.Run(newLocked, stress.Config{Duration: time.Minute, CheckTimeout: time.Nanosecond})
	var failure *stress.Failure
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, stress.Inconclusive, failure.Kind)
}

func TestMisuseIsNamed(t *testing.T) {
	shared := newLocked()
	for _, test := range []struct {
		newMap func() stress.Map
		config stress.Config
		want   string
	}{
		{nil, brief, "newMap is nil"},
		{func() stress.Map { return nil }, brief, "returned a nil map"},
		{func() stress.Map { return (*chm.Map[int, int])(nil) }, brief, "returned a nil map"},
		{func() stress.Map { return stress.Adapt((*sync.Map)(nil)) }, brief, "returned a nil map"},
		{func() stress.Map { return shared }, brief, "a new, empty map each time"},
		{newLocked, stress.Config{Duration: -1}, "Duration is negative"},
		{newLocked, stress.Config{HangTimeout: -1}, "HangTimeout is negative"},
		{newLocked, stress.Config{CheckTimeout: -1}, "CheckTimeout is negative"},
		{newLocked, stress.Config{Replay: true}, "Replay needs the Seed"},
	} {
		assert.Contains(t, failureOf(t, test.newMap, test.config), test.want)
	}
	for _, name := range []string{"STRESS_DURATION", "STRESS_SEED", "STRESS_REPLAY"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "soon")
			assert.Contains(t, failureOf(t, newLocked, brief), name+` is "soon"`)
		})
	}
}

func TestTheLibraryLinksNoneOfThis(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "../chm/...", "../monitorcore")
	out, err := list.Output()
	require.NoError(t, err)
	packages := strings.Fields(string(out))
	require.Contains(t, packages, "github.com/concurrent/concurrent/monitorcore")
	for _, path := range packages {
		assert.NotRegexp(t, `concurrent/stress|internal/sched|porcupine|rapid|testify|goleak|progressbar|^testing$`, path)
	}
}
