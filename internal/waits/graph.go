package waits

import (
	"cmp"
	"slices"

	"github.com/concurrent/concurrent/internal/seam"
)

// graph finds a wait by its goroutine. It never allocates.
var graph struct {
	// resolving is held by whoever locks more than one bucket.
	resolving seam.Mutex
	buckets   [bucketCount]bucket
}

type bucket struct {
	mu    seam.Mutex
	first *Wait
}

func bucketOf(goroutine int64) *bucket {
	// The odd factor puts goroutines that started together on different cache lines.
	return &graph.buckets[uint64(goroutine)*5%bucketCount]
}

func (b *bucket) add(w *Wait) {
	if w.next = b.first; w.next != nil {
		w.next.prev = w
	}
	b.first = w
}

func (b *bucket) remove(w *Wait) {
	if w.prev == nil {
		b.first = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next != nil {
		w.next.prev = w.prev
	}
	w.prev, w.next = nil, nil
}

func (b *bucket) find(goroutine int64) *Wait {
	w := b.first
	for w != nil && w.goroutine != goroutine {
		w = w.next
	}
	return w
}

// Snapshot returns the waits of the process, in the order of their goroutines.
// It stops nobody, so they may come from different moments.
func Snapshot() []Edge {
	var edges []Edge
	for i := range graph.buckets {
		b := &graph.buckets[i]
		b.mu.Lock()
		for w := b.first; w != nil; w = w.next {
			edges = append(edges, w.edge())
		}
		b.mu.Unlock()
	}
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Compare(a.Goroutine, b.Goroutine) })
	return edges
}
