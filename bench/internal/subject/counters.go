//go:build bench_map

package subject

// Each contender counts in its own way, with a type counters, newCounters and
// increment, which has the loop so that no wrapper stands in it.

func init() {
	makers["counters"] = func() any { return newCounters() }
	loops["count"] = func(subject any, b batch) (int, V) {
		increment(subject.(counters), b.Keys)
		return len(b.Keys), b.Values[0]
	}
	loops["sum"] = func(subject any, b batch) (sum int, _ V) {
		for _, count := range subject.(counters).Range {
			sum += count
		}
		return sum, b.Values[0]
	}
}
