package sched

import (
	"iter"
	"slices"
)

// maxShrinkRuns bounds the work on a livelock, which has thousands of turns.
const maxShrinkRuns = 2000

// shrink returns a plan with as few turns as it can find that fails as the
// latest run did.
func (r *run) shrink(kind Kind) plan {
	best := r.lastPlan()
	runs := 0
	for improved := true; improved; {
		improved = false
		for turns := range simplerTurns(best.turns) {
			if runs++; runs > maxShrinkRuns {
				return best
			}
			candidate := plan{best.seed, turns}
			if f := r.follow(candidate); f == nil || f.Kind != kind {
				continue
			}
			// Dropping a turn can make the default order add more after the plan.
			// That is welcome only in a livelock, whose turns never end.
			if ran := r.lastPlan(); len(ran.turns) < len(best.turns) {
				best, improved = ran, true
				break
			}
			if len(r.schedule) == r.maxSteps {
				best, improved = candidate, true
				break
			}
		}
	}
	return best
}

// simplerTurns yields shorter variations of turns, the boldest first.
func simplerTurns(turns []turn) iter.Seq[[]turn] {
	return func(yield func([]turn) bool) {
		for keep := 0; keep < len(turns); keep = keep*2 + 1 {
			if !yield(turns[:keep]) {
				return
			}
		}
		for i, dropped := range turns {
			// Give the turn's steps to its thread's next turn, previous turn, or nobody.
			for _, direction := range []int{1, -1, 0} {
				rest := slices.Clone(turns)
				for j := i + direction; j != i && j >= 0 && j < len(rest); j += direction {
					if rest[j].thread == dropped.thread {
						rest[j].steps += dropped.steps
						break
					}
				}
				if !yield(slices.Delete(rest, i, i+1)) {
					return
				}
			}
		}
	}
}
