package soak

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
)

const (
	cachedKeys        = 8
	invalidationSteps = 400
)

// A source is the truth behind one key of a cache.
type source struct {
	version atomic.Int64
	// floor is the latest version whose invalidation has returned.
	floor atomic.Int64
}

// invalidations uses a map as a read-through cache whose sources keep changing,
// beside resizes and Clears. No caller may get a version that had been invalidated
// before its call.
type invalidations[K, V any] struct {
	*subject[K, V]
	sources [cachedKeys]source
}

func runInvalidations[K, V any](r *round, s *subject[K, V]) {
	c := &invalidations[K, V]{subject: s}
	r.parallel("invalidations", r.config.Goroutines, func(w *worker) {
		for step := 0; step < invalidationSteps && w.ok(); step++ {
			switch i := w.IntN(cachedKeys); {
			case w.oneIn(4):
				filler := cachedKeys + w.IntN(invalidationSteps)
				s.Store(s.key(filler), s.value(filler, 1))
			case i%r.config.Goroutines == w.id && w.oneIn(2): // a source has one writer
				c.invalidate(w, i)
			default:
				c.read(w, i)
			}
		}
	})
	r.alone("after invalidations", func(w *worker) {
		awaitOrphans()
		s.chm.DeleteFunc(func(K, V) bool { return true })
		s.audit(w, 0)
	})
}

func (c *invalidations[K, V]) invalidate(w *worker, i int) {
	version, key := c.sources[i].version.Add(1), c.key(i)
	operation := "Delete"
	switch w.IntN(16) {
	case 0:
		operation = "Clear"
		c.Clear()
	case 1, 2:
		operation = "DeleteFunc"
		c.chm.DeleteFunc(func(visited K, _ V) bool { return c.isKey(visited, i) })
	case 3, 4, 5:
		operation = "Store"
		c.Store(key, c.value(i, int(version)+1))
	case 6, 7, 8:
		operation = "LoadAndDelete"
		c.LoadAndDelete(key)
	default:
		c.Delete(key)
	}
	c.sources[i].floor.Store(version)
	w.did(operation + " of a key that may be loading")
}

func (c *invalidations[K, V]) read(w *worker, i int) {
	ctx, fails := context.Background(), w.oneIn(4)
	if w.oneIn(2) {
		var cancel context.CancelFunc
		ctx, cancel = w.impatient()
		defer cancel()
	}
	floor := c.sources[i].floor.Load()
	value, _, err := c.chm.LoadOrComputeContext(ctx, c.key(i), func(context.Context) (value V, err error) {
		value = c.value(i, int(c.sources[i].version.Load())+1) // a value's version is never 0
		if runtime.Gosched(); fails {
			err = errPlanned
		}
		return value, err
	})
	if err != nil && !errors.Is(err, errPlanned) && !errors.Is(err, ctx.Err()) {
		w.failf("a read of key %d got the error %v", i, err)
	} else if got := c.version(w, "LoadOrComputeContext", i, value, err == nil) - 1; err == nil && int64(got) < floor {
		w.failf("key %d has version %d, after version %d had invalidated it", i, got, floor)
	}
	w.did("LoadOrComputeContext beside invalidations")
}
