package stress

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// overlapsPerSecond is the least that a second of search should yield. Two
	// idle cores give several times as many.
	overlapsPerSecond = 20_000
	// raceSlowdown is about what the race detector costs a check.
	raceSlowdown = 10
	// maxStretch bounds the extra time that a busy machine gets.
	maxStretch = 4
	// shrinkTime bounds each of the two searches for a smaller history.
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
}

func (s Summary) String() string {
	text := fmt.Sprintf("stress: %d calls (%d overlapping) on %d maps in %d scenarios, %v, seed %d",
		s.Calls, s.Overlaps, s.Maps, s.Scenarios, s.Elapsed.Round(time.Millisecond), s.Seed)
	if s.Overlaps < s.Calls/100 {
		text += "; few calls overlapped, so narrow races may have been missed: use two or more idle cores"
	}
	return text
}

// Run is [CheckWith] outside a test. It returns a *[Failure] for a map that
// does not pass, and another error for bad arguments. It reads no environment
// variable and writes no file. The goroutines of a map that hangs are left
// behind, since Go cannot stop them.
func Run(newMap func() Map, config Config) (Summary, error) {
	if newMap == nil {
		return Summary{}, errors.New("stress: newMap is nil")
	}
	config, err := config.withDefaults()
	if err != nil {
		return Summary{}, err
	}
	s := &search{newMap: newMap, config: config, summary: Summary{Seed: config.Seed}}
	start := time.Now()
	for seed := config.Seed; err == nil && !s.done(time.Since(start)); {
		err = s.try(drawScenario(seed, config))
		if !config.Replay {
			seed = max(seed+1, 1) // zero cannot be replayed
		}
	}
	s.summary.Elapsed = time.Since(start)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Kind == WrongAnswer {
		err = s.smallest(failure)
	}
	return s.summary, err
}

// A search is the state of one Run.
type search struct {
	newMap  func() Map
	config  Config
	summary Summary
	sorter  sorter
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
	rounds, err := play(scenario, s.newMap, s.config.HangTimeout, s.summary.Scenarios == 1)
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
	scenario := drawScenario(best.Seed, s.config)
	for start := time.Now(); best.Calls() > smallEnough && time.Since(start) < shrinkTime; {
		err := s.try(scenario)
		if err == nil {
			continue
		}
		failure, ok := errors.AsType[*Failure](err)
		if !ok || failure.Kind != WrongAnswer {
			break
		}
		if failure.Calls() < best.Calls() {
			best = failure
		}
	}
	return best
}
