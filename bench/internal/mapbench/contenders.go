package mapbench

import (
	"hash/maphash"
	"sync"

	cmap "github.com/orcaman/concurrent-map/v2"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/concurrent/concurrent/chm"
	adapter "github.com/concurrent/concurrent/chm/xsync"
)

// Each contender NAME has a NAMEMap with table's methods and a NAMEMaker that
// makes an empty one with default settings. The loops call a method that the map
// already has as a user would, with no wrapper. An alias is better than embedding,
// which compiles every method again for each shape.

type (
	chmMap[K, V comparable]   = *chm.Map[K, V]
	chmMaker[K, V comparable] struct{}
)

func (chmMaker[K, V]) newMap() chmMap[K, V] { return chm.New[K, V]() }

// xsync ranges with RangeRelaxed, which is faster than its Range and, unlike
// chm's, may repeat a key.
type (
	xsyncMap[K, V comparable]   struct{ *xsync.Map[K, V] }
	xsyncMaker[K, V comparable] struct{}
)

func (xsyncMaker[K, V]) newMap() xsyncMap[K, V]  { return xsyncMap[K, V]{xsync.NewMap[K, V]()} }
func (m xsyncMap[K, V]) Range(f func(K, V) bool) { m.RangeRelaxed(f) }

// chm/xsync is used as xsync is.
type (
	adapterMap[K, V comparable]   = *adapter.Map[K, V]
	adapterMaker[K, V comparable] struct{}
)

func (adapterMaker[K, V]) newMap() adapterMap[K, V] { return adapter.NewMap[K, V]() }

// sync.Map is behind the typed wrapper that its users write.
type (
	syncmapMap[K, V comparable]   struct{ m *sync.Map }
	syncmapMaker[K, V comparable] struct{}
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

// concurrent-map shards with hash/maphash, since its own function takes only
// strings and goes a byte at a time. It ranges with IterCb.
type (
	cmapMap[K, V comparable]   struct{ m cmap.ConcurrentMap[K, V] }
	cmapMaker[K, V comparable] struct{}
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

// The built-in map under an RWMutex ranges with the read lock held.
type (
	rwmutexMap[K, V comparable]   = *guardedMap[K, V]
	rwmutexMaker[K, V comparable] struct{}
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
