package sched

import "cmp"

// Search says which schedules to try.
type Search struct {
	// Preemptions bounds an exhaustive search.
	Preemptions int
	// Samples, if positive, asks for that many random schedules instead. They
	// are drawn by PCT, each with up to Preemptions changes of priority.
	Samples int
	// Seed decides the samples and the results of Rand.
	Seed uint64
	// MaxSteps is the length at which a run counts as a livelock; 0 means 10,000.
	MaxSteps int
}

// Result is the outcome of a search.
type Result struct {
	Schedules int      // how many ran to their end or failed
	Failure   *Failure // the first one, shrunk; nil if there was none
}

// Explore runs scenario under each schedule of the search, until one fails.
func (s Search) Explore(scenario func()) Result {
	if s.Preemptions < 0 || s.Samples < 0 || s.MaxSteps < 0 {
		panic("sched: negative bound in Search")
	}
	var result Result
	withRun(scenario, s.maxSteps(), func(r *run) {
		if s.Samples > 0 {
			result = r.sample(s)
		} else {
			result = r.exhaust(s)
		}
		if f := result.Failure; f != nil && f.Kind != Nondeterminism {
			result.Failure = r.explain(r.shrink(f.Kind), f)
		}
	})
	return result
}

// Replay runs scenario under the schedule that a Failure's Replay names, and
// returns the failure, if it recurs.
func (s Search) Replay(scenario func(), replay string) (*Failure, error) {
	p, err := parsePlan(replay)
	if err != nil {
		return nil, err
	}
	var failure *Failure
	withRun(scenario, s.maxSteps(), func(r *run) { failure = r.explain(p, nil) })
	return failure, nil
}

func (s Search) maxSteps() int { return cmp.Or(s.MaxSteps, 10_000) }
