package measure

import (
	"context"
	"errors"
	"os"
	"runtime"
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

// Sustain has the workers repeat batch until the time is up.
func Sustain(workers int, span time.Duration, batch Batch) (int, error) {
	start := time.Now()
	return repeat(workers, batch, func() bool { return time.Since(start) >= span })
}

// repeat runs at least one batch, however soon the round is over.
func repeat(workers int, batch Batch, over func() bool) (int, error) {
	return Parallel(workers, func(worker int) (total int, err error) {
		for err == nil && (worker == 0 && total == 0 || !over()) {
			var ops int
			ops, err = batch(worker)
			total += ops
		}
		return total, err
	})
}

// Throughput warms up, and then times batch for span, or until the collection
// that its garbage calls for. With more workers than processors it runs three
// times as long: the scheduler preempts only every 10 ms, and preemption is
// what such a cell is there to show.
func Throughput(workers int, span time.Duration, batch Batch) (Reading, error) {
	if _, err := repeat(workers, batch, startRound(span/5, 5*span).over); err != nil {
		return Reading{}, err
	}
	longest := 100 * span
	if workers > runtime.GOMAXPROCS(0) {
		span *= 3
	}
	return Time(func() (int, error) { return repeat(workers, batch, startRound(span, longest).over) })
}

// Time measures work in wall time for each operation.
func Time(work func() (ops int, err error)) (reading Reading, err error) {
	var before, after runtime.MemStats
	var elapsed time.Duration
	runtime.ReadMemStats(&before)
	Profiled(func() {
		start := time.Now()
		reading.Ops, err = work()
		elapsed = time.Since(start)
	})
	runtime.ReadMemStats(&after)
	reading.Values = map[string]float64{
		NsPerOp:     float64(elapsed) / float64(reading.Ops),
		BytesPerOp:  float64(after.TotalAlloc-before.TotalAlloc) / float64(reading.Ops),
		Collections: float64(after.NumGC - before.NumGC),
	}
	return reading, err
}

// Profiled labels f, and the goroutines that it starts, phase=timed in a CPU profile.
func Profiled(f func()) {
	pprof.Do(context.Background(), pprof.Labels("phase", "timed"), func(context.Context) { f() })
}

// WithProfile calls f, and writes its CPU profile to path unless that is empty.
func WithProfile(path string, f func() error) (err error) {
	if path == "" {
		return f()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return f()
}
