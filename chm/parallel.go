package chm

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
)

// AnyMap is a *[Map] or a *[HashedMap].
type AnyMap[K, V any] interface {
	// engine takes K and V only so that the compiler infers them.
	engine(*K, *V) *engine.Map
}

func (m *Map[K, V]) engine(*K, *V) *engine.Map { return &m.core }

func (m *HashedMap[K, V]) engine(*K, *V) *engine.Map { return &m.core }

const cacheLine = 64

// ForEach calls f for each entry that [Map.Range] would visit, from up to workers
// goroutines at once; workers <= 0 means GOMAXPROCS. It stops early when f returns
// an error or ctx ends, and returns the first such error.
//
// ForEach returns only when every call of f has. If f panics or calls Goexit, the
// others stop, and the same then happens in the caller.
func ForEach[K, V any](ctx context.Context, m AnyMap[K, V], workers int, f func(K, V) error) error {
	typed.Require(f != nil, "ForEach: the callback is nil")
	return parallel(ctx, m, workers, func(j *job, scan func(func(K, V) bool)) {
		scan(func(key K, value V) bool {
			if j.stopped.Load() {
				return false
			}
			err := f(key, value)
			if err != nil {
				j.stop(func() { j.err = err })
			}
			return err == nil
		})
	})
}

// Search calls f as [ForEach] does until a call returns true, and returns that
// call's result. If several entries match, it may return any of them.
func Search[K, V, R any](ctx context.Context, m AnyMap[K, V], workers int, f func(K, V) (R, bool)) (result R, found bool, err error) {
	typed.Require(f != nil, "Search: the callback is nil")
	err = parallel(ctx, m, workers, func(j *job, scan func(func(K, V) bool)) {
		scan(func(key K, value V) bool {
			if j.stopped.Load() {
				return false
			}
			r, ok := f(key, value)
			if ok {
				j.stop(func() { result, found = r, true })
			}
			return !ok
		})
	})
	return result, found, err
}

// Reduce calls f as [ForEach] does and combines the results, in no fixed order or
// grouping. Every worker starts from identity, so it must be neutral for combine
// and must not be mutated. If ctx ends first, Reduce returns identity and ctx's error.
func Reduce[K, V, R any](ctx context.Context, m AnyMap[K, V], workers int, identity R, f func(K, V) R, combine func(R, R) R) (R, error) {
	typed.Require(f != nil && combine != nil, "Reduce: a callback is nil")
	var (
		mu       sync.Mutex
		partials []R
	)
	err := parallel(ctx, m, workers, func(j *job, scan func(func(K, V) bool)) {
		// Each worker writes its own total for every entry.
		own := struct {
			_     [cacheLine]byte
			total R
			_     [cacheLine]byte
		}{total: identity}
		scan(func(key K, value V) bool {
			if j.stopped.Load() {
				return false
			}
			own.total = combine(own.total, f(key, value))
			return true
		})
		mu.Lock()
		defer mu.Unlock()
		partials = append(partials, own.total)
	})
	if err != nil || len(partials) == 0 {
		return identity, err
	}
	total := partials[0]
	for _, partial := range partials[1:] {
		total = combine(total, partial)
	}
	return total, nil
}

// job is what the workers of one parallel call share.
type job struct {
	stopped atomic.Bool
	err     error
	_       [cacheLine]byte
	claimed atomic.Int64 // bins

	abort sync.Once
	// repeat does in the caller what ended the first worker to die.
	repeat func()
}

// stop ends the job. Only the first caller records its outcome.
func (j *job) stop(record func()) {
	if j.stopped.CompareAndSwap(false, true) {
		record()
	}
}

// run calls work, and ends the job if work does not return.
func (j *job) run(work func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		j.stopped.Store(true)
		repeat := runtime.Goexit
		if p := recover(); p != nil {
			repeat = func() { panic(p) }
		}
		j.abort.Do(func() { j.repeat = repeat })
	}()
	work()
	returned = true
}

const (
	// claimsPerWorker lets workers that draw cheap entries take more of them.
	claimsPerWorker = 16
	maxClaim        = 1024
)

// parallel runs work in each of the workers. Its scan yields that worker's share
// of the entries, which it claims a run of bins at a time.
func parallel[K, V any](ctx context.Context, m AnyMap[K, V], workers int, work func(j *job, scan func(func(K, V) bool))) error {
	typed.Require(ctx != nil, "the context is nil")
	span := m.engine(nil, nil).Span()
	bins := span.Bins()
	if err := ctx.Err(); err != nil || bins == 0 {
		return err
	}
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = min(workers, bins)
	claim := min(max(bins/workers/claimsPerWorker, 1), maxClaim)

	j := new(job)
	cancel := func() { j.stop(func() { j.err = ctx.Err() }) }
	scan := func(yield func(K, V) bool) {
		var s engine.Scanner
		s.Start(span.Slice(0, 0), span.NewBuffer())
		for ctx.Err() == nil {
			start := int(j.claimed.Add(int64(claim))) - claim
			if start >= bins || j.stopped.Load() {
				return
			}
			for s.Resume(span.Slice(start, min(claim, bins-start))); s.Next(); {
				for i := range s.Count {
					if e := (*typed.Entry[K, V])(s.Entry(i)); !yield(e.Key, e.Value) {
						return
					}
				}
			}
		}
		cancel()
	}

	// The caller only watches ctx, so that slow callbacks stop within a claim.
	var running atomic.Int64
	running.Store(int64(workers))
	done := make(chan struct{})
	for range workers {
		go func() {
			defer func() {
				if running.Add(-1) == 0 {
					close(done)
				}
			}()
			j.run(func() { work(j, scan) })
		}()
	}
	select {
	case <-done:
	case <-ctx.Done():
		cancel()
		<-done
	}
	if j.repeat != nil {
		j.repeat()
	}
	return j.err
}
