package rig

import (
	"cmp"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/bench/internal/measure"
)

// repeat runs the loop over and over on a map of the first keys.
func (f *fixture[K, V]) repeat(o order) turn {
	nextMap, keys := f.supplyMap(ascending(f.size)), f.draw(o)
	if f.storeStride > 0 {
		alternate(keys.Picks, o, f.size, f.storeStride)
	}
	var m any
	var counted atomic.Int64
	batch := f.laps(keys, func(b input.Batch[K, V]) error {
		if f.kind == counters {
			counted.Add(batchOps)
		}
		return f.apply(m, b, batchOps)
	})
	return func() (measure.Reading, error) {
		var isNew bool
		if m, isNew = nextMap(); isNew {
			counted.Store(0)
		}
		defer func() { m = nil }()
		reading, err := measure.Throughput(f.workers, f.Span, batch)
		return reading, cmp.Or(err, f.expectCensus(m, f.leaves(f.size)+int(counted.Load())))
	}
}

// repeatWhole counts an operation for each entry that the loop visits.
func (f *fixture[K, V]) repeatWhole() turn {
	nextMap, passes := f.supplyMap(ascending(f.size)), max(1, batchOps/f.size)
	noKeys := f.draw(nil)
	return func() (measure.Reading, error) {
		m, _ := nextMap()
		return measure.Throughput(f.workers, f.Span, func(int) (int, error) {
			for range passes - 1 {
				f.run(m, noKeys)
			}
			return passes * f.size, f.apply(m, noKeys, f.size)
		})
	}
}

// useUp makes enough maps to last about a round, and then gives each worker its
// share of the keys of each.
func (f *fixture[K, V]) useUp() turn {
	const perKey, mostKeys = 100 * time.Nanosecond, 5_000_000
	stored := f.draw(nil)
	if f.method == onFull {
		stored = f.draw(ascending(f.size))
	}
	keys, workers := f.draw(seeded().Perm(f.size)), f.workers
	count := int(min(f.Span/perKey, mostKeys)) / f.size
	if f.method == flights {
		keys.Goroutines, workers, count = workers, 1, count/(10*workers)
	}
	return func() (measure.Reading, error) {
		maps := make([]any, max(1, count))
		for i := range maps {
			maps[i] = f.filled(stored)
		}
		runtime.GC()
		reading, err := measure.Time(func() (int, error) {
			return measure.Parallel(workers, func(worker int) (ops int, err error) {
				from, to := share(f.size, worker, workers)
				for _, m := range maps {
					ops, err = ops+to-from, cmp.Or(err, f.apply(m, part(keys, from, to), to-from))
				}
				return ops, err
			})
		})
		return reading, cmp.Or(err, f.expectCensus(maps[0], f.leaves(f.size)))
	}
}

// sharedFillSize is the least size at which goroutines fill one map together.
// Below it they would spend more time meeting than storing, so each fills its own.
const sharedFillSize = 20_000

func (f *fixture[K, V]) fill() turn {
	if f.size < sharedFillSize {
		return f.fillApart()
	}
	keys := f.draw(ascending(f.size))
	// Such a fill multiplies the heap, and so meets its own collections.
	return func() (measure.Reading, error) {
		var m any
		runtime.GC()
		reading, err := measure.Time(func() (int, error) {
			return measure.Sustain(1, f.Span, func(int) (int, error) {
				m = f.newMap()
				return measure.Parallel(f.workers, func(worker int) (int, error) {
					from, to := share(f.size, worker, f.workers)
					return to - from, f.apply(m, part(keys, from, to), to-from)
				})
			})
		})
		return reading, cmp.Or(err, f.expectCensus(m, f.size))
	}
}

func (f *fixture[K, V]) fillApart() turn {
	keys := f.draw(ascending(max(1, batchOps/f.size) * f.size))
	return func() (measure.Reading, error) {
		lastMaps := make([]any, f.workers)
		runtime.GC()
		reading, err := measure.Throughput(f.workers, f.Span, func(worker int) (int, error) {
			var m any
			for at := 0; at < len(keys.Keys); at += f.size {
				m = f.newMap()
				f.run(m, part(keys, at, at+f.size))
			}
			lastMaps[worker] = m
			return len(keys.Keys), nil
		})
		return reading, cmp.Or(err, f.expectCensus(lastMaps[0], f.size))
	}
}

// tiny counts whole lives of a map.
func (f *fixture[K, V]) tiny() turn {
	const lives = batchOps / input.TinySize
	var o order
	for life := range lives {
		for i := range 2 * input.TinySize { // its keys to store, and again to load
			o = append(o, life*input.TinySize+i%input.TinySize)
		}
	}
	keys := f.draw(o)
	return func() (measure.Reading, error) {
		runtime.GC()
		return measure.Throughput(f.workers, f.Span, func(int) (int, error) {
			return lives, f.apply(f.newMap, keys, len(keys.Keys))
		})
	}
}
