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

// bucket seldom has more than one wait, which then comes and goes by one CAS each.
type bucket struct {
	// only is that wait, or &lent while a holder of mu has it in borrowed.
	only     seam.Pointer[Wait]
	others   seam.Pointer[Wait] // a list, which changes under mu
	mu       seam.Mutex
	borrowed *Wait
}

var lent Wait

func bucketOf(goroutine int64) *bucket {
	// The odd factor puts goroutines that started together on different cache lines.
	return &graph.buckets[uint64(goroutine)*5%bucketCount]
}

func (b *bucket) add(w *Wait) {
	if w.listed = !b.only.CompareAndSwap(nil, w); !w.listed {
		return
	}
	b.mu.Lock()
	if w.next = b.others.Load(); w.next != nil {
		w.next.prev = w
	}
	b.others.Store(w)
	b.mu.Unlock()
}

func (b *bucket) remove(w *Wait) {
	if w.listed || !b.only.CompareAndSwap(w, nil) {
		b.lock()
		b.removeLocked(w)
		b.unlock()
	}
}

func (b *bucket) removeLocked(w *Wait) {
	switch {
	case !w.listed:
		b.borrowed = nil
		b.only.Store(nil)
	case w.prev == nil:
		b.others.Store(w.next)
	default:
		w.prev.next = w.next
	}
	if w.next != nil {
		w.next.prev = w.prev
	}
	w.prev, w.next = nil, nil
}

func (b *bucket) empty() bool { return b.only.Load() == nil && b.others.Load() == nil }

// lock keeps the waits that are in b from ending. It may miss one that begins
// meanwhile, whose goroutine has yet to walk.
func (b *bucket) lock() {
	b.mu.Lock()
	if w := b.only.Load(); w != nil && b.only.CompareAndSwap(w, &lent) {
		b.borrowed = w
	}
}

func (b *bucket) unlock() {
	if b.borrowed != nil {
		b.only.Store(b.borrowed)
		b.borrowed = nil
	}
	b.mu.Unlock()
}

// all yields the waits of a locked bucket.
func (b *bucket) all(yield func(*Wait) bool) {
	if b.borrowed != nil && !yield(b.borrowed) {
		return
	}
	for w := b.others.Load(); w != nil && yield(w); w = w.next {
	}
}

func (b *bucket) find(goroutine int64) *Wait {
	for w := range b.all {
		if w.goroutine == goroutine {
			return w
		}
	}
	return nil
}

// Snapshot returns the waits of the process, in the order of their goroutines.
// It stops nobody, so they may come from different moments.
func Snapshot() []Edge {
	var edges []Edge
	for i := range graph.buckets {
		b := &graph.buckets[i]
		if b.empty() {
			continue
		}
		b.lock()
		for w := range b.all {
			if w.identity == nil {
				w.identity = new(byte)
			}
			edges = append(edges, w.edge())
		}
		b.unlock()
	}
	slices.SortFunc(edges, func(a, b Edge) int { return cmp.Compare(a.Goroutine, b.Goroutine) })
	return edges
}
