package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/concurrent/concurrent/stress/internal/watch"
)

// A round runs a workload's goroutines and keeps its first fault.
type round struct {
	*rand.Rand
	config Config
	report *Report
	fault  atomic.Pointer[error]
}

func (r *round) fail(err error) { r.fault.CompareAndSwap(nil, &err) }

func (r *round) err() error {
	if fault := r.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// scale returns a number from low to high, each doubling about as likely as the next.
func (r *round) scale(low, high int) int {
	for high/2 >= low && r.IntN(4) > 0 {
		high /= 2
	}
	return max(low, high-r.IntN(high/2+1))
}

// A worker is one goroutine of a round.
type worker struct {
	*rand.Rand
	id       int
	round    *round
	activity string
	counts   map[string]int64
	progress atomic.Int64
	_        cpu.CacheLinePad
}

// did counts a finished operation, and sometimes lets another goroutine in.
func (w *worker) did(operation string) {
	w.counts[operation]++
	w.progress.Add(1)
	if w.oneIn(256) {
		runtime.Gosched()
	}
}

func (w *worker) oneIn(n int) bool { return w.IntN(n) == 0 }

// ok reports whether the round is still without a fault.
func (w *worker) ok() bool { return w.round.fault.Load() == nil }

// failf records a fault. Unlike did, it may be called from any goroutine.
func (w *worker) failf(format string, args ...any) {
	w.round.fail(fmt.Errorf("%s: %s", w.activity, fmt.Sprintf(format, args...)))
}

// parallel runs f on n watched goroutines, unless the round has failed.
func (r *round) parallel(activity string, n int, f func(w *worker)) {
	if r.err() != nil {
		return
	}
	workers := make([]*worker, n)
	for i := range workers {
		random := rand.New(rand.NewPCG(r.Uint64(), 0))
		workers[i] = &worker{Rand: random, id: i, round: r, activity: activity, counts: map[string]int64{}}
	}
	dog := watch.Dog{Patience: r.config.Patience, Progress: func() (sum int64) {
		for _, w := range workers {
			sum += w.progress.Load()
		}
		return sum
	}}
	err := dog.Run(context.Background(), n, func(_ context.Context, i int) error {
		f(workers[i])
		return r.err()
	})
	r.report.Operations += dog.Progress()
	if err != nil {
		r.fail(fmt.Errorf("%s: %w", activity, err))
		return // stuck workers still own their counts
	}
	for _, w := range workers {
		for operation, count := range w.counts {
			r.report.operations[operation] += count
		}
	}
}

// alone runs an audit, which can hang or panic like anything else.
func (r *round) alone(activity string, f func(w *worker)) { r.parallel(activity, 1, f) }

// errPlanned is what the soak's own callbacks fail and panic with.
var errPlanned = errors.New("a failure planned by the soak")

// panicOf returns what f panics with, or nil.
func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// impatient returns a context that ends at about the time that a wait would.
func (w *worker) impatient() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), time.Duration(w.IntN(100_000)))
}

// mustPanic checks that a planned panic in a callback reaches the caller.
func (w *worker) mustPanic(operation string, f func()) {
	if value := panicOf(f); value != any(errPlanned) {
		w.failf("%s: the caller recovered %v", operation, value)
	}
	w.did(operation)
}
