package measure

import (
	"context"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Batch does some microseconds of one worker's work, enough to hide the cost
// of calling it and of reading the clock, and returns the operations done.
type Batch func(worker int) (ops int, err error)

// Parallel runs work once on each of the workers and sums the operations.
func Parallel(workers int, work Batch) (int, error) {
	var total atomic.Int64
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			ops, err := work(worker)
			total.Add(int64(ops))
			return err
		})
	}
	err := group.Wait()
	return int(total.Load()), err
}

// Sustain has the workers repeat batch until the time is up. At least one
// batch runs, however short the time.
func Sustain(workers int, span time.Duration, batch Batch) (int, error) {
	start := time.Now()
	return Parallel(workers, func(worker int) (total int, err error) {
		for err == nil && (time.Since(start) < span || worker == 0 && total == 0) {
			var ops int
			ops, err = batch(worker)
			total += ops
		}
		return total, err
	})
}

// Throughput warms up, and then times batch for about span. With more workers
// than processors it runs three times as long: the scheduler preempts only
// every 10 ms, and preemption is what such a cell is there to show.
func Throughput(workers int, span time.Duration, batch Batch) (Reading, error) {
	if _, err := Sustain(workers, span/5, batch); err != nil {
		return Reading{}, err
	}
	if workers > runtime.GOMAXPROCS(0) {
		span *= 3
	}
	return Time(workers, func() (int, error) { return Sustain(workers, span, batch) })
}

// Time measures work, which keeps the given number of goroutines busy, in wall
// time for each operation. The caller has collected other contenders' garbage.
func Time(workers int, work func() (ops int, err error)) (reading Reading, err error) {
	var before, after runtime.MemStats
	var elapsed time.Duration
	runtime.ReadMemStats(&before)
	Profiled(func() {
		start := time.Now()
		reading.Ops, err = work()
		elapsed = time.Since(start)
	})
	runtime.ReadMemStats(&after)

	allocated := float64(after.TotalAlloc - before.TotalAlloc)
	owed := allocated/headroom() - float64(after.NumGC-before.NumGC)
	elapsed += collectionCharge(owed, workers, after.NumGC)
	reading.Values = map[string]float64{
		NsPerOp:    float64(elapsed) / float64(reading.Ops),
		BytesPerOp: allocated / float64(reading.Ops),
	}
	return reading, err
}

// Profiled labels f, and the goroutines that it starts, phase=timed in a CPU profile.
func Profiled(f func()) {
	pprof.Do(context.Background(), pprof.Labels("phase", "timed"), func(context.Context) { f() })
}

// headroom is the number of bytes allocated between one collection and the next.
func headroom() float64 {
	heap := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	return float64(heap[0].Value.Uint64() - heap[1].Value.Uint64())
}

// price is how long a collection took, and holds until the next one. Every turn
// starts with a collection, so no contender is charged at another's price.
var price struct {
	time   time.Duration
	cycles uint32
}

// collectionCharge prices the fraction of a collection that a round brought
// nearer but was too short to meet. Otherwise garbage would be free in any
// round shorter than a collector cycle. Processors that the workers leave idle
// would have done their part of the collection at no cost in wall time.
func collectionCharge(owed float64, workers int, cycles uint32) time.Duration {
	const negligible = 0.002
	if owed < negligible {
		return 0
	}
	if price.cycles != cycles || price.time == 0 {
		price.time = Collection()
		price.cycles = cycles + 1
	}
	busy := min(1, float64(workers)/float64(runtime.GOMAXPROCS(0)))
	return time.Duration(min(owed, 1) * busy * float64(price.time))
}

// Collection runs a full collection and returns how long it took.
func Collection() time.Duration {
	start := time.Now()
	runtime.GC()
	return time.Since(start)
}
