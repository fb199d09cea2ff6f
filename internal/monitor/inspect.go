package monitor

import (
	"cmp"
	"slices"

	"github.com/concurrent/concurrent/internal/seam"
)

// Sighting identifies one wait of one goroutine.
type Sighting struct {
	Goroutine int64
	waiter    *waiter
	use       uint64
}

func sight(list *waiterList) (seen []Sighting) {
	for w := list.first; w != nil; w = w.next {
		seen = append(seen, Sighting{w.goroutine, w, w.uses})
	}
	return seen
}

// Queues is a copy of one monitor's queues.
type Queues struct {
	Word             *seam.Uint64
	Kind             Kind
	Mark             uint64
	Blocked, Waiting []Sighting
	monitor          *Monitor
}

// Contended copies the queues of every lock that has waiters, in order of address.
func Contended() []*Queues {
	var all []*Queues
	for _, m := range allMonitors() {
		m.mu.Lock()
		m.drain()
		q := &Queues{m.word, m.kind, m.word.Load(), sight(&m.entries), sight(&m.waitSet.waiters), m}
		for _, set := range m.conditions {
			q.Waiting = append(q.Waiting, sight(&set.waiters)...)
		}
		m.mu.Unlock()
		if len(q.Blocked)+len(q.Waiting) > 0 {
			all = append(all, q)
		}
	}
	slices.SortFunc(all, func(a, b *Queues) int { return cmp.Compare(addressOf(a.Word), addressOf(b.Word)) })
	return all
}

// StillBlocks reports whether a wait that was seen in Blocked goes on.
func (q *Queues) StillBlocks(s Sighting) bool {
	q.monitor.mu.Lock()
	defer q.monitor.mu.Unlock()
	return slices.Contains(sight(&q.monitor.entries), s)
}
