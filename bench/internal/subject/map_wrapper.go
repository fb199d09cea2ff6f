//go:build bench_wrapper

package subject

import "github.com/concurrent/concurrent/bench/internal/cache"

type (
	table    = *cache.Cache[K, V]
	counters = *cache.Cache[K, int]
)

func newTable() table       { return new(cache.Cache[K, V]) }
func newCounters() counters { return new(cache.Cache[K, int]) }

func increment(m counters, keys []K) {
	for _, key := range keys {
		cache.Increment(m, key)
	}
}
