package mapbench

import (
	"hash/maphash"
	"sync"
	"sync/atomic"

	cmap "github.com/orcaman/concurrent-map/v2"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/concurrent/concurrent/chm"
	adapter "github.com/concurrent/concurrent/chm/xsync"
)

// Each contender NAME has a NAMEMap with table's methods, a NAMEMaker that makes
// an empty one with default settings, and a NAMECounter. The loops call
// a method that the map already has as a user would, with no wrapper. Aliases
// are preferred to embedding, which compiles every method again for each shape.

// chm counts with Add.
type (
	chmMap[K, V comparable]   = *chm.Map[K, V]
	chmMaker[K, V comparable] struct{}
	chmCounter[K comparable]  struct{ m chmMap[K, int] }
)

func (chmMaker[K, V]) newMap() chmMap[K, V] { return chm.New[K, V]() }
func (c chmCounter[K]) add(key K)           { chm.Add(c.m, key, 1) }

// xsync counts with Compute. It ranges with RangeRelaxed, which is faster than
// its Range and, unlike chm's, may repeat a key.
type (
	xsyncMap[K, V comparable]   struct{ *xsync.Map[K, V] }
	xsyncMaker[K, V comparable] struct{}
	xsyncCounter[K comparable]  struct{ m xsyncMap[K, int] }
)

func (xsyncMaker[K, V]) newMap() xsyncMap[K, V]  { return xsyncMap[K, V]{xsync.NewMap[K, V]()} }
func (m xsyncMap[K, V]) Range(f func(K, V) bool) { m.RangeRelaxed(f) }
func (c xsyncCounter[K]) add(key K)              { c.m.Compute(key, xsyncIncrement) }

func xsyncIncrement(n int, _ bool) (int, xsync.ComputeOp) { return n + 1, xsync.UpdateOp }

// chm/xsync is used as xsync is.
type (
	adapterMap[K, V comparable]   = *adapter.Map[K, V]
	adapterMaker[K, V comparable] struct{}
	adapterCounter[K comparable]  struct{ m adapterMap[K, int] }
)

func (adapterMaker[K, V]) newMap() adapterMap[K, V] { return adapter.NewMap[K, V]() }
func (c adapterCounter[K]) add(key K)               { c.m.Compute(key, adapterIncrement) }

func adapterIncrement(n int, _ bool) (int, adapter.ComputeOp) { return n + 1, adapter.UpdateOp }

// sync.Map has no atomic update, so it counts in an *atomic.Int64 for each key.
type (
	syncmapMap[K, V comparable]   struct{ m *sync.Map }
	syncmapMaker[K, V comparable] struct{}
	syncmapCounter[K comparable]  struct{ m syncmapCounts[K] }
	syncmapCounts[K comparable]   struct{ *sync.Map }
)

func (syncmapMaker[K, V]) newMap() syncmapMap[K, V] { return syncmapMap[K, V]{new(sync.Map)} }
func (m syncmapMap[K, V]) Store(key K, value V)     { m.m.Store(key, value) }
func (m syncmapMap[K, V]) Delete(key K)             { m.m.Delete(key) }

func (m syncmapMap[K, V]) Load(key K) (V, bool) {
	stored, _ := m.m.Load(key)
	value, ok := stored.(V)
	return value, ok
}

func (m syncmapMap[K, V]) Range(f func(K, V) bool) {
	m.m.Range(func(key, value any) bool { return f(key.(K), value.(V)) })
}

func (c syncmapCounter[K]) add(key K) {
	count, ok := c.m.Load(key)
	if !ok {
		count, _ = c.m.LoadOrStore(key, new(atomic.Int64))
	}
	count.(*atomic.Int64).Add(1)
}

func (c syncmapCounts[K]) Range(f func(K, int) bool) {
	c.Map.Range(func(key, count any) bool { return f(key.(K), int(count.(*atomic.Int64).Load())) })
}

// concurrent-map shards with hash/maphash, since its own function takes only
// strings and goes a byte at a time. It counts with Upsert and ranges with IterCb.
type (
	cmapMap[K, V comparable]   struct{ m cmap.ConcurrentMap[K, V] }
	cmapMaker[K, V comparable] struct{}
	cmapCounter[K comparable]  struct{ m cmapMap[K, int] }
)

var shardSeed = maphash.MakeSeed()

func (cmapMaker[K, V]) newMap() cmapMap[K, V] {
	shard := func(key K) uint32 { return uint32(maphash.Comparable(shardSeed, key)) }
	return cmapMap[K, V]{cmap.NewWithCustomShardingFunction[K, V](shard)}
}

func (m cmapMap[K, V]) Load(key K) (V, bool)    { return m.m.Get(key) }
func (m cmapMap[K, V]) Store(key K, value V)    { m.m.Set(key, value) }
func (m cmapMap[K, V]) Delete(key K)            { m.m.Remove(key) }
func (m cmapMap[K, V]) Range(f func(K, V) bool) { m.m.IterCb(func(key K, value V) { f(key, value) }) }
func (c cmapCounter[K]) add(key K)              { c.m.m.Upsert(key, 1, cmapSum) }

func cmapSum(_ bool, old, delta int) int { return old + delta }

// The built-in map under an RWMutex ranges with the read lock held.
type (
	rwmutexMap[K, V comparable]   = *guardedMap[K, V]
	rwmutexMaker[K, V comparable] struct{}
	rwmutexCounter[K comparable]  struct{ m rwmutexMap[K, int] }
)

type guardedMap[K, V comparable] struct {
	mu      sync.RWMutex
	entries map[K]V
}

func (rwmutexMaker[K, V]) newMap() rwmutexMap[K, V] {
	return &guardedMap[K, V]{entries: map[K]V{}}
}

func (m *guardedMap[K, V]) Load(key K) (V, bool) {
	m.mu.RLock()
	value, ok := m.entries[key]
	m.mu.RUnlock()
	return value, ok
}

func (m *guardedMap[K, V]) Store(key K, value V) {
	m.mu.Lock()
	m.entries[key] = value
	m.mu.Unlock()
}

func (m *guardedMap[K, V]) Delete(key K) {
	m.mu.Lock()
	delete(m.entries, key)
	m.mu.Unlock()
}

func (m *guardedMap[K, V]) Range(f func(K, V) bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for key, value := range m.entries {
		if !f(key, value) {
			return
		}
	}
}

func (c rwmutexCounter[K]) add(key K) {
	c.m.mu.Lock()
	c.m.entries[key]++
	c.m.mu.Unlock()
}
