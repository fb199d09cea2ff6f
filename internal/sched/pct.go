package sched

import (
	"math/rand/v2"
	"slices"
)

// pct is probabilistic concurrency testing (Burckhardt and others, 2010). The
// enabled thread of highest priority runs. Priorities start at random, and at a
// few random steps the running thread drops below all others.
type pct struct {
	priority [maxThreads]int
	lowest   int
	changes  []int
}

func (r *run) sample(s Search) (result Result) {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	var p pct
	for steps := 0; result.Schedules < s.Samples && result.Failure == nil; steps += len(r.schedule) {
		meanLength := steps/max(result.Schedules, 1) + 1
		p = pct{changes: p.changes[:0]}
		for i := range p.priority {
			p.priority[i] = random.IntN(1 << 30)
		}
		for range s.Preemptions {
			p.changes = append(p.changes, random.IntN(meanLength+meanLength/4))
		}
		result.Schedules++
		result.Failure = r.execute(&p, random.Uint64())
	}
	return result
}

func (p *pct) choose(r *run, enabled threadSet) int {
	if t := r.last; t != nil && (t.owed != 0 || slices.Contains(p.changes, len(r.schedule))) {
		p.lowest--
		p.priority[t.index] = p.lowest
	}
	best := enabled.first()
	for others := enabled.rest(); others != 0; others = others.rest() {
		if index := others.first(); p.priority[index] > p.priority[best] {
			best = index
		}
	}
	return best
}
