//go:build bench_adapter

package subject

import "github.com/concurrent/concurrent/chm/xsync"

type (
	table    = *xsync.Map[K, V]
	counters = *xsync.Map[K, int]
)

func newTable() table       { return xsync.NewMap[K, V]() }
func newCounters() counters { return xsync.NewMap[K, int]() }

func increment(m counters, keys []K) {
	for _, key := range keys {
		m.Compute(key, func(n int, _ bool) (int, xsync.ComputeOp) { return n + 1, xsync.UpdateOp })
	}
}
