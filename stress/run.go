package stress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/stress/internal/watch"
)

const (
	// overlapsPerSecond is the least that a second of search should yield. Two
	// idle cores give several times as many.
	overlapsPerSecond = 20_000
	// raceSlowdown is about what the race detector costs a check.
	raceSlowdown = 10
	// maxStretch bounds the extra time that a busy machine gets.
	maxStretch = 4
	// shrinkTime bounds each search for a better failure than the one in hand.
	shrinkTime = 2 * time.Second
	// smallEnough is a history not worth running the map again to improve on.
	smallEnough = 6
)

// Summary is how much a check did.
type Summary struct {
	Seed      uint64
	Scenarios int
	Maps      int
	Calls     int64
	// Overlaps counts the calls during which another call began or returned.
	// Only those can expose a race.
	Overlaps int64
	Elapsed  time.Duration

	methods methodSet
}

// Tested returns the names of the methods that the map was found to have.
func (s Summary) Tested() []string { return s.methods.names() }

func (s Summary) String() string {
	text := fmt.Sprintf("stress: %d calls (%d overlapping) on %d maps in %d scenarios, %v, seed %d",
		s.Calls, s.Overlaps, s.Maps, s.Scenarios, s.Elapsed.Round(time.Millisecond), s.Seed)
	if s.Overlaps < s.Calls/100 {
		text += "; few calls overlapped, so narrow races may have been missed: use two or more idle cores"
	}
	return text + "\n" + s.methods.String()
}

// Run is [CheckWith] outside a test. It returns a *[Failure] for a map that
// does not pass, and another error for bad arguments. It reads no environment
// variable and writes no file. The goroutines of a map that hangs are left
// behind, since Go cannot stop them.
func Run[M Basic](newMap func() M, config Config) (Summary, error) {
	if newMap == nil {
		return Summary{}, errors.New("stress: newMap is nil")
	}
	config, err := config.withDefaults()
	if err != nil {
		return Summary{}, err
	}
	s := &search{newMap: func() Basic { return newMap() }, config: config, summary: Summary{Seed: config.Seed}}
	start := time.Now()
	err = s.inspect()
	if err == nil {
		err = s.explore(func() bool { return s.done(time.Since(start)) })
	}
	// Some maps return a leftover value on every miss, which would hide all their
	// graver faults. So look for one of those, and report it if there is one.
	if failure, ok := errors.AsType[*Failure](err); ok && failure.isDirtyMiss() {
		s.cleanMisses = true
		deadline := time.Now().Add(min(config.Duration, shrinkTime))
		err = cmp.Or(s.explore(func() bool { return time.Now().After(deadline) }), err)
	}
	s.summary.Elapsed = time.Since(start)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Kind == WrongAnswer {
		err = s.smallest(failure)
	}
	return s.summary, err
}

// A search is the state of one Run.
type search struct {
	newMap  func() Basic
	config  Config
	summary Summary
	sorter  sorter
	// cleanMisses makes the judge ignore the value that a miss returned.
	cleanMisses bool
}

// explore tries one scenario after another, until one fails or it is done.
func (s *search) explore(done func() bool) (err error) {
	for seed := s.config.Seed; err == nil && !done(); {
		err = s.try(drawScenario(seed, s.summary.methods, s.config))
		if !s.config.Replay {
			seed = max(seed+1, 1) // zero cannot be replayed
		}
	}
	return err
}

// inspect finds the map's methods, and names a mistake in newMap that would
// otherwise show as a baffling history.
func (s *search) inspect() error {
	var methods methodSet // not the summary's, which a hung goroutine would share
	var calls atomic.Int64
	dog := watch.Dog{Progress: calls.Load, Patience: s.config.HangTimeout}
	err := dog.Run(context.Background(), 1, func(context.Context, int) error {
		for range 2 {
			m := s.newMap()
			if isNil(m) {
				return errNilMap
			}
			calls.Add(1)
			methods = methodsOf(m)
			if !looksEmpty(m) {
				return errors.New("stress: newMap returned a map with entries; it must return a new, empty map each time")
			}
			m.Store(1, 1)
		}
		return nil
	})
	if err != nil {
		return interrupted(&scenario{seed: s.config.Seed, family: "first use", keys: []int{1}, roles: []role{{}}}, err)
	}
	s.summary.methods = methods
	return nil
}

// looksEmpty is true of a map that has no key 1, and no key that Range shows.
func looksEmpty(m Basic) bool {
	_, found := m.Load(1)
	if m, ok := m.(ranger); ok {
		m.Range(func(int, int) bool {
			found = true
			return false
		})
	}
	return !found
}

func (s *search) done(elapsed time.Duration) bool {
	if s.summary.Scenarios < len(families) || elapsed < s.config.Duration {
		return false
	}
	wanted := overlapsPerSecond * s.config.Duration.Seconds()
	if testmode.Race {
		wanted /= raceSlowdown
	}
	return parallelism() == 1 || elapsed/maxStretch >= s.config.Duration || float64(s.summary.Overlaps) >= wanted
}

func parallelism() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// try plays a scenario and judges its rounds.
func (s *search) try(scenario *scenario) error {
	s.summary.Scenarios++
	rounds, err := play(scenario, s.newMap, s.config.HangTimeout)
	if err != nil {
		return interrupted(scenario, err)
	}
	s.sorter.reset(scenario.keys)
	for _, round := range rounds {
		s.summary.Maps++
		for i := range round.logs {
			s.summary.Calls += round.logs[i].count()
			s.summary.Overlaps += round.logs[i].overlaps
		}
		if failure := s.judge(scenario, round); failure != nil {
			return failure
		}
	}
	return nil
}

// smallest plays a failed scenario again, in case another interleaving shows
// the fault in fewer calls.
func (s *search) smallest(best *Failure) *Failure {
	scenario := drawScenario(best.Seed, s.summary.methods, s.config)
	for start := time.Now(); best.Calls() > smallEnough && time.Since(start) < shrinkTime; {
		err := s.try(scenario)
		if err == nil {
			continue
		}
		failure, ok := errors.AsType[*Failure](err)
		if !ok || failure.Kind != WrongAnswer {
			break
		}
		if failure.Calls() > 0 && failure.Calls() < best.Calls() {
			best = failure
		}
	}
	return best
}
