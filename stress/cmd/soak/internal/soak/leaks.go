package soak

import (
	"fmt"
	"runtime"

	"go.uber.org/goleak"

	"github.com/concurrent/concurrent/monitorcore"
)

const (
	// Between cycles every map is empty and every lock is free, so the live
	// heap should not move. The slack is for the runtime's own caches.
	heapSlack = 4 << 20
	// goroutineSlack is for the descriptors that the runtime never frees.
	goroutineSlack = 2 << 10
	// heapStrikes is how many cycles running must end above the slack.
	heapStrikes = 3
)

// A leakWatch looks, while everything is at rest, for what a round left behind.
type leakWatch struct {
	report     *Report
	goroutines goleak.Option
	monitors   int64
	slack      byteSize
	strikes    int
}

func newLeakWatch(report *Report, goroutines int) *leakWatch {
	return &leakWatch{
		report: report, goroutines: goleak.IgnoreCurrent(), monitors: inflatedMonitors(),
		slack: heapSlack + byteSize(goroutines)*goroutineSlack,
	}
}

func inflatedMonitors() int64 {
	counters := monitorcore.ReadCounters()
	return int64(counters.Inflations - counters.Deflations)
}

// check weighs the heap only after a whole cycle, to compare like with like.
func (l *leakWatch) check(wholeCycle bool) error {
	if err := goleak.Find(l.goroutines); err != nil {
		return fmt.Errorf("leaked goroutines: %w", err)
	}
	if n := inflatedMonitors() - l.monitors; n > 0 {
		return fmt.Errorf("leaked monitors: %d are still inflated with every lock free", n)
	}
	if !wholeCycle {
		return nil
	}
	heap := &l.report.heap
	heap.last = liveHeap()
	heap.peak = max(heap.peak, heap.last)
	if heap.first == 0 {
		heap.first = heap.last
	}
	if l.strikes++; heap.last <= heap.first+l.slack {
		l.strikes = 0
	}
	if l.strikes >= heapStrikes {
		return fmt.Errorf("the live heap grew from %v to %v, with every map empty", heap.first, heap.last)
	}
	return nil
}

func liveHeap() byteSize {
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return byteSize(stats.HeapAlloc)
}

type byteSize uint64

func (b byteSize) String() string { return fmt.Sprintf("%.2f MiB", float64(b)/(1<<20)) }
