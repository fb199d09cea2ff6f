//go:build bench_syncmap && bench_map

package subject

import (
	"sync"
	"sync/atomic"
)

// table is the typed wrapper that the users of sync.Map write.
type table struct{ m *sync.Map }

func newTable() table                { return table{new(sync.Map)} }
func (t table) Store(key K, value V) { t.m.Store(key, value) }
func (t table) Delete(key K)         { t.m.Delete(key) }

func (t table) Load(key K) (V, bool) {
	stored, _ := t.m.Load(key)
	value, ok := stored.(V)
	return value, ok
}

func (t table) Range(f func(K, V) bool) {
	t.m.Range(func(key, value any) bool { return f(key.(K), value.(V)) })
}

// counters keeps an *atomic.Int64 for each key, since sync.Map has no atomic update.
type counters struct{ m *sync.Map }

func newCounters() counters { return counters{new(sync.Map)} }

func increment(c counters, keys []K) {
	for _, key := range keys {
		count, ok := c.m.Load(key)
		if !ok {
			count, _ = c.m.LoadOrStore(key, new(atomic.Int64))
		}
		count.(*atomic.Int64).Add(1)
	}
}

func (c counters) Range(f func(K, int) bool) {
	c.m.Range(func(key, count any) bool { return f(key.(K), int(count.(*atomic.Int64).Load())) })
}
