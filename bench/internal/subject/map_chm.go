//go:build bench_chm && (bench_map || bench_methods)

package subject

import "github.com/concurrent/concurrent/chm"

type (
	table    = *chm.Map[K, V]
	counters = *chm.Map[K, int]
)

func newTable() table       { return chm.New[K, V]() }
func newCounters() counters { return chm.New[K, int]() }

func increment(m counters, keys []K) {
	for _, key := range keys {
		chm.Add(m, key, 1)
	}
}
