//go:build bench_xsync && bench_map

package subject

import "github.com/puzpuzpuz/xsync/v4"

type (
	table    struct{ *xsync.Map[K, V] }
	counters = *xsync.Map[K, int]
)

func newTable() table       { return table{xsync.NewMap[K, V]()} }
func newCounters() counters { return xsync.NewMap[K, int]() }

// Range is xsync's faster one, which unlike chm's may repeat a key.
func (m table) Range(f func(K, V) bool) { m.RangeRelaxed(f) }

func increment(m counters, keys []K) {
	for _, key := range keys {
		m.Compute(key, func(n int, _ bool) (int, xsync.ComputeOp) { return n + 1, xsync.UpdateOp })
	}
}
