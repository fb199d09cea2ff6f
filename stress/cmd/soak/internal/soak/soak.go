// Package soak runs maps and locks for a long time under constant collection,
// checking every result and watching for hangs and leaks.
//
// A workload is one kind of map or lock. A round is a fixed amount of its work,
// a fraction of a second's worth, after which everything is at rest and can be
// audited. A cycle is one round of each workload.
package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

// A Workload is one kind of map or lock, and what is done to it in a round.
type Workload struct {
	Name string
	run  func(r *round)
}

// Config is what to soak and for how long.
type Config struct {
	Workloads  []Workload // at least one
	Duration   time.Duration
	Goroutines int
	Seed       uint64
	// Patience is how long all goroutines may be stuck before that is a hang.
	Patience time.Duration
	// Progress, if set, is called after each round.
	Progress func(*Report)
}

// Run soaks until the time is up, ctx ends or it finds a fault, which it
// returns. It always finishes the round that it is in.
func Run(ctx context.Context, config Config) (*Report, error) {
	defer collectConstantly()()
	report := newReport(config)
	defer report.finish()
	leaks := newLeakWatch(report, config.Goroutines)
	random := rand.New(rand.NewPCG(config.Seed, 0))
	for start := time.Now(); ; {
		for i, workload := range config.Workloads {
			if ctx.Err() != nil || report.Elapsed >= config.Duration {
				return report, leaks.check(false)
			}
			r := &round{Rand: random, config: config, report: report}
			totals, before, began := &report.workloads[i], report.Operations, time.Now()
			workload.run(r)
			totals.rounds++
			totals.operations += report.Operations - before
			totals.elapsed += time.Since(began)
			report.Elapsed = time.Since(start)
			if err := r.err(); err != nil {
				return report, fmt.Errorf("%s, round %d: %w", workload.Name, totals.rounds, err)
			}
			if config.Progress != nil {
				config.Progress(report)
			}
		}
		if err := leaks.check(true); err != nil {
			return report, err
		}
	}
}

// collectConstantly keeps the collector marking and sweeping, so that a pointer
// hidden from it is freed while it is still in use.
func collectConstantly() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
			time.Sleep(2 * time.Millisecond) // leave time to run without write barriers too
		}
	})
	return func() {
		cancel()
		wg.Wait()
	}
}
