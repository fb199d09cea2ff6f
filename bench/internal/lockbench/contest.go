package lockbench

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// The units of a contest, beside wall time.
const (
	cpuPerOp  = "cpu-ns/op"
	fairness  = "fairness" // Jain's index: 1 for equal shares, 1/n if one goroutine takes all
	unserved  = "unserved" // goroutines that did not get the lock within the round
	p50Wait   = "p50-wait-ns"
	p99Wait   = "p99-wait-ns"
	worstWait = "worst-wait-ns"
)

// A contest is one round of goroutines competing for a lock. That lock guards
// the fields that change, so a lock that fails to exclude spoils the count.
type contest struct {
	hold, outside int // steps of work
	span          time.Duration
	clockEvery    int
	start         time.Time
	waits         *hdrhistogram.Histogram // nil if waits are not timed

	_ [64]byte // keeps the writes below off the line that waiters read

	count, nextClock int
	over             bool
	elapsed          time.Duration
	cpu              time.Duration
}

func newContest(cell measure.Cell, span time.Duration) *contest {
	return &contest{
		hold: stepsFor(cell.Hold), outside: stepsFor(cell.Outside), span: span,
		clockEvery: 1 + int(50*time.Microsecond/(cell.Hold+cell.Outside+50*time.Nanosecond)),
	}
}

// score counts an acquisition. The holder watches the clock, since a goroutine
// that slept until the end might wait long for a processor.
func (c *contest) score() {
	c.count++
	if c.count > c.nextClock {
		c.checkClock()
	}
}

func (c *contest) checkClock() {
	c.nextClock += c.clockEvery
	c.elapsed = time.Since(c.start)
	if c.over = c.elapsed >= c.span; c.over {
		now, _ := cpuTime()
		c.cpu = now - c.cpu
	}
}

func (c *contest) recordWait(asked time.Duration) {
	// Only a wait of over an hour is out of range.
	_ = c.waits.RecordValue(int64(time.Since(c.start) - asked))
}

// run starts with every goroutine at the lock, or the first two could use up a
// round before the scheduler started the rest. It returns their acquisitions.
func (c *contest) run(drivers []driver) ([]int, error) {
	shares := make([]int, len(drivers))
	var arrived, finished sync.WaitGroup
	drivers[0].Lock()
	for i := 1; i < len(drivers); i++ {
		arrived.Add(1)
		finished.Go(func() {
			arrived.Done()
			shares[i] = drivers[i].contend(c)
		})
	}
	arrived.Wait()
	c.cpu, _ = cpuTime()
	c.start = time.Now()
	drivers[0].Unlock()
	shares[0] = drivers[0].contend(c)
	finished.Wait()

	total := 0
	for _, share := range shares {
		total += share
	}
	return shares, measure.Expect("the guarded count", c.count, total)
}

// contended holds two contests, since timing each wait slows the lock down: one
// for throughput, fairness and CPU time, and one for waits.
func contended(cell measure.Cell, contender string, o measure.Options) (measure.Reading, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	plain, timed := newContest(cell, o.Span), newContest(cell, o.Span)
	timed.waits = hdrhistogram.New(1, int64(time.Hour), 2)
	var shares []int
	var plainErr, timedErr error
	runtime.GC()
	measure.Profiled(func() { shares, plainErr = plain.run(entrants(ctx, cell, contender, o)) })
	runtime.GC()
	_, timedErr = timed.run(entrants(ctx, cell, contender, o))

	ops := float64(plain.count)
	var squares, idle float64
	for _, share := range shares {
		squares += float64(share) * float64(share)
		if share == 0 {
			idle++
		}
	}
	values := map[string]float64{
		measure.NsPerOp: float64(plain.elapsed) / ops,
		fairness:        ops * ops / (float64(len(shares)) * squares),
		unserved:        idle,
		p50Wait:         float64(timed.waits.ValueAtPercentile(50)),
		p99Wait:         float64(timed.waits.ValueAtPercentile(99)),
		worstWait:       float64(timed.waits.Max()),
	}
	if _, known := cpuTime(); known {
		values[cpuPerOp] = float64(plain.cpu) / ops
	}
	return measure.Reading{Ops: plain.count, Values: values}, cmp.Or(plainErr, timedErr)
}

// entrants returns a driver for each goroutine, all on one new lock.
func entrants(ctx context.Context, cell measure.Cell, contender string, o measure.Options) []driver {
	if cell.Workload != "context" {
		return slices.Repeat([]driver{newDriver(contender, o.Interface)}, cell.Goroutines)
	}
	lock, _ := newLock(contender)
	drivers := make([]driver, cell.Goroutines)
	for i := range drivers {
		// A context each, as requests have. A shared one would be a second lock to contend for.
		own, cancel := context.WithCancel(ctx)
		context.AfterFunc(ctx, cancel)
		drivers[i] = boxedLoops{&withContext{lock.(cancellable), own}}
	}
	return drivers
}

// alone times one goroutine, which also makes the lock and so gets any bias.
// For "reentry" our locks are already held; sync.Mutex, which cannot be, is not.
func alone(cell measure.Cell, contender string, o measure.Options) (measure.Reading, error) {
	const batch = 2000
	runtime.GC()
	return measure.Time(func() (int, error) {
		d := newDriver(contender, o.Interface)
		if cell.Workload == "reentry" && contender != baseline {
			d.Lock()
			defer d.Unlock()
		}
		var count, ops int
		for start := time.Now(); ops == 0 || time.Since(start) < o.Span; ops += batch {
			d.cycle(batch, &count)
		}
		return ops, measure.Expect("the guarded count", count, ops)
	})
}
