package aqs

import (
	"slices"
	"sync"
	"weak"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// registry lets a dump find every queue, at no cost to each wait. Its pointers
// are weak, so a queue goes when its lock does.
var registry struct {
	sync.Mutex
	queues  []weak.Pointer[queue]
	sweepAt int // twice the length after the last sweep, so sweeps take constant time on average
}

func register(q *queue) {
	if seam.Scheduled {
		return // the queues of a failed run may be in any state
	}
	entry := weak.Make(q)
	registry.Lock()
	defer registry.Unlock()
	if len(registry.queues) >= registry.sweepAt {
		live := slices.DeleteFunc(registry.queues, func(p weak.Pointer[queue]) bool { return p.Value() == nil })
		registry.queues, registry.sweepAt = slices.Clone(live), 2*len(live)
	}
	registry.queues = append(registry.queues, entry)
}

// Queues is a copy of one synchronizer's queues.
type Queues struct {
	Rules            Rules
	Blocked, Waiting []park.Sighting

	queue *queue
}

// Contended copies the queues of every synchronizer that has waiters.
func Contended() (all []Queues) {
	registry.Lock()
	queues := slices.Clone(registry.queues)
	registry.Unlock()
	for _, p := range queues {
		q := p.Value()
		if q == nil {
			continue
		}
		q.mu.Lock()
		copied := Queues{Rules: q.rules, Blocked: q.waiters.Sightings(), queue: q}
		for _, c := range q.conditions {
			copied.Waiting = append(copied.Waiting, c.waiters.Sightings()...)
		}
		q.mu.Unlock()
		if len(copied.Blocked)+len(copied.Waiting) > 0 {
			all = append(all, copied)
		}
	}
	return all
}

// StillBlocks reports whether a wait that was seen in Blocked goes on.
func (q Queues) StillBlocks(s park.Sighting) bool {
	q.queue.mu.Lock()
	defer q.queue.mu.Unlock()
	return slices.Contains(q.queue.waiters.Sightings(), s)
}
