//go:build bench_cmap

package subject

import (
	"hash/maphash"

	cmap "github.com/orcaman/concurrent-map/v2"
)

type (
	table    struct{ m cmap.ConcurrentMap[K, V] }
	counters struct{ m cmap.ConcurrentMap[K, int] }
)

var seed = maphash.MakeSeed()

// shard stands in for the map's own function, which takes only strings and goes
// a byte at a time.
func shard(key K) uint32 { return uint32(maphash.Comparable(seed, key)) }

func newTable() table       { return table{cmap.NewWithCustomShardingFunction[K, V](shard)} }
func newCounters() counters { return counters{cmap.NewWithCustomShardingFunction[K, int](shard)} }

func (t table) Load(key K) (V, bool)         { return t.m.Get(key) }
func (t table) Store(key K, value V)         { t.m.Set(key, value) }
func (t table) Delete(key K)                 { t.m.Remove(key) }
func (t table) Range(f func(K, V) bool)      { t.m.IterCb(func(key K, value V) { f(key, value) }) }
func (c counters) Range(f func(K, int) bool) { c.m.IterCb(func(key K, n int) { f(key, n) }) }

func increment(c counters, keys []K) {
	for _, key := range keys {
		c.m.Upsert(key, 1, func(_ bool, n, delta int) int { return n + delta })
	}
}
