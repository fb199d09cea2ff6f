package soak

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	loadedKeys = 200
	// doomed is the version that failing loaders return. Nobody may ever see it.
	doomed = 1
)

// A flight is the record of one key's loaders.
type flight struct {
	running atomic.Int32 // loaders now
	stored  atomic.Int32 // loaders that have succeeded
	version atomic.Int64 // that every call must return
}

// loaders has every goroutine ask for the same keys, with loaders that fail in
// every way that they can, until each key is loaded.
type loaders[K, V any] struct {
	*subject[K, V]
	flights [loadedKeys]flight
}

func runLoaders[K, V any](r *round, s *subject[K, V]) {
	l := &loaders[K, V]{subject: s}
	r.parallel("loaders", r.config.Goroutines, func(w *worker) {
		for i := 0; i < loadedKeys && w.ok(); {
			if l.try(w, i) {
				i++
			}
		}
	})
	r.alone("after loaders", func(w *worker) {
		awaitOrphans()
		s.audit(w, loadedKeys)
		for i := range l.flights {
			if stored := l.flights[i].stored.Load(); stored != 1 {
				w.failf("%d loaders succeeded for key %d; want 1", stored, s.base+i)
			}
			value, _ := s.LoadAndDelete(s.key(i))
			l.agree(w, i, value)
		}
		s.audit(w, 0)
	})
}

// awaitOrphans waits for the goroutines of loads whose callers have all left.
func awaitOrphans() {
	stacks := make([]byte, 1<<20)
	for bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("chm/internal/loads.")) {
		runtime.Gosched()
	}
}

// errHungUp is the error of a loader that has been cancelled. It is no caller's.
var errHungUp = errors.New("a cancelled loader failed")

// try asks for key i with a loader of some kind, and reports whether it got a value.
func (l *loaders[K, V]) try(w *worker, i int) (got bool) {
	background := context.Background()
	good := 2 + w.IntN(1<<30)
	switch w.IntN(7) {
	case 0:
		return l.ask(background, w, "loader that fails", i, doomed, func(context.Context) error { return errPlanned })
	case 1:
		var want any // nil if this caller joins another's load
		value := panicOf(func() {
			got = l.ask(background, w, "loader that panics", i, doomed, func(context.Context) error {
				want = errPlanned
				panic(want)
			})
		})
		if value != want {
			w.failf("a caller recovered %v from its loader; want %v", value, want)
		}
		return got
	case 2:
		var wg sync.WaitGroup
		wg.Go(func() {
			got = l.ask(background, w, "loader that exits", i, doomed, func(context.Context) error {
				runtime.Goexit()
				return nil
			})
		})
		wg.Wait()
		return got
	case 3:
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		return l.ask(ctx, w, "loader that is cancelled", i, doomed, func(ctx context.Context) error {
			cancel()
			if runtime.Gosched(); ctx.Err() != nil {
				return errHungUp
			}
			return errPlanned
		})
	case 4:
		ctx, cancel := w.impatient()
		defer cancel()
		return l.ask(ctx, w, "loader with a deadline", i, good, func(context.Context) error { return nil })
	case 5:
		// Loaders wait only for higher keys, so there is no cycle.
		return l.ask(background, w, "loader that loads another key", i, good, func(context.Context) error {
			if next := i + 1 + w.IntN(8); next < loadedKeys {
				l.try(w, next)
			}
			return nil
		})
	default:
		return l.ask(background, w, "loader that succeeds", i, good, func(context.Context) error { return nil })
	}
}

// ask runs body in the loader. If ctx can end, body may outlive the call, and so
// must leave w alone.
func (l *loaders[K, V]) ask(ctx context.Context, w *worker, operation string, i, version int, body func(context.Context) error) bool {
	defer w.did("LoadOrComputeContext, " + operation)
	f := &l.flights[i]
	value, _, err := l.chm.LoadOrComputeContext(ctx, l.key(i), func(ctx context.Context) (V, error) {
		defer f.running.Add(-1)
		if f.running.Add(1) > 1 || f.version.Load() != 0 {
			w.failf("a second loader ran for key %d", l.base+i)
		}
		runtime.Gosched() // so that others come to wait
		failure := body(ctx)
		if failure == nil {
			f.stored.Add(1)
		}
		return l.value(i, version), failure
	})
	if err != nil {
		if !errors.Is(err, errPlanned) && !errors.Is(err, ctx.Err()) {
			w.failf("a %s got an error that is neither a load's nor its context's: %v", operation, err)
		}
		return false
	}
	l.agree(w, i, value)
	return true
}

func (l *loaders[K, V]) agree(w *worker, i int, value V) {
	version := int64(l.version(w, "LoadOrComputeContext", i, value, true))
	agreed := &l.flights[i].version
	agreed.CompareAndSwap(0, version)
	if version == doomed {
		w.failf("key %d holds the value of a loader that failed", l.base+i)
	} else if version != agreed.Load() {
		w.failf("callers got different values for key %d", l.base+i)
	}
}
