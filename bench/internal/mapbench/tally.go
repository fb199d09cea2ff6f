package mapbench

import (
	"iter"
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/concurrent/concurrent/chm"
	adapter "github.com/concurrent/concurrent/chm/xsync"
)

// A tally is one contender's map of counters. No two count alike, so each has
// its own loop: a common wrapper would be inlined for some and not for others.
type tally[K comparable] struct {
	addEach func(keys []K)
	counts  iter.Seq2[K, int]
}

func newTally[K comparable](e entrant) tally[K] {
	t := directTally[K](e.name)
	if !e.boxed {
		return t
	}
	// An indirect call for each key, as through an interface.
	return tally[K]{counts: t.counts, addEach: func(keys []K) {
		for i := range keys {
			t.addEach(keys[i : i+1])
		}
	}}
}

func directTally[K comparable](contender string) tally[K] {
	switch contender {
	case subject:
		m := chm.New[K, int]()
		return tally[K]{counts: m.Range, addEach: func(keys []K) {
			for _, key := range keys {
				chm.Add(m, key, 1)
			}
		}}
	case baseline:
		m := xsync.NewMap[K, int]()
		return tally[K]{counts: m.Range, addEach: func(keys []K) {
			for _, key := range keys {
				m.Compute(key, func(n int, _ bool) (int, xsync.ComputeOp) { return n + 1, xsync.UpdateOp })
			}
		}}
	case adapted:
		m := adapter.NewMap[K, int]()
		return tally[K]{counts: m.Range, addEach: func(keys []K) {
			for _, key := range keys {
				m.Compute(key, func(n int, _ bool) (int, adapter.ComputeOp) { return n + 1, adapter.UpdateOp })
			}
		}}
	case "cmap":
		m := cmapMaker[K, int]{}.newMap()
		return tally[K]{counts: m.Range, addEach: func(keys []K) {
			for _, key := range keys {
				m.m.Upsert(key, 1, func(_ bool, n, delta int) int { return n + delta })
			}
		}}
	case "rwmutex":
		m := rwmutexMaker[K, int]{}.newMap()
		return tally[K]{counts: m.Range, addEach: func(keys []K) {
			for _, key := range keys {
				m.mu.Lock()
				m.entries[key]++
				m.mu.Unlock()
			}
		}}
	default:
		return atomicTally[K]()
	}
}

// atomicTally keeps an *atomic.Int64 for each key, since sync.Map has no atomic update.
func atomicTally[K comparable]() tally[K] {
	var m sync.Map
	return tally[K]{
		addEach: func(keys []K) {
			for _, key := range keys {
				count, ok := m.Load(key)
				if !ok {
					count, _ = m.LoadOrStore(key, new(atomic.Int64))
				}
				count.(*atomic.Int64).Add(1)
			}
		},
		counts: func(yield func(K, int) bool) {
			m.Range(func(key, count any) bool { return yield(key.(K), int(count.(*atomic.Int64).Load())) })
		},
	}
}
