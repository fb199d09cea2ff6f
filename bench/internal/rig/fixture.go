package rig

import (
	"errors"
	"reflect"
	"runtime"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A fixture runs one cell on one subject.
type fixture[K, V any] struct {
	supply[K, V]
	workload
	Request
	subject       input.Subject[K, V]
	size, workers int
	newMap        func() any
	run           input.Loop[K, V]
	firstValues   [2]V // those that a map is filled with
}

func newFixture[K, V any](s supply[K, V], subject input.Subject[K, V], r Request) *fixture[K, V] {
	w := workloads[r.Cell.Workload]
	return &fixture[K, V]{s, w, r, subject, r.Cell.Size, max(1, r.Cell.Goroutines), subject.Makers[w.kind.maker], subject.Loops[w.loop], s.pair(0)}
}

func (f *fixture[K, V]) prepare() turn {
	switch f.method {
	case presentKeys:
		return f.repeat(uniform(0, f.size))
	case skewedKeys:
		return f.repeat(zipf(f.size))
	case absentKeys:
		return f.repeat(uniform(f.size, min(max(f.size, minOrder), f.keyCount-f.size)))
	case oneKey:
		return f.repeat(make(order, batchOps))
	case wholeMap:
		return f.repeatWhole()
	case onFull, onEmpty, flights:
		return f.useUp()
	case recurringChurn:
		return f.churn(recurringKeys)
	case freshChurn:
		return f.churn(f.freshKeys)
	case filling:
		return f.fill()
	case tinyMaps:
		return f.tiny()
	case doubling:
		return f.bytesOverDoubling
	case footprint:
		return func() (measure.Reading, error) { return f.bytesAt(f.size) }
	case growth:
		return f.storeLatency
	case scale:
		return f.fillCost
	default:
		return f.collectionTime
	}
}

// filled returns a new map with the keys in it.
func (f *fixture[K, V]) filled(keys input.Batch[K, V]) any {
	m := f.newMap()
	f.subject.Loops[f.kind.fill](m, keys)
	return m
}

// LargeSize is where a map takes so long to build that one serves all the turns
// of a cell. A smaller one is new for each turn, with new hashes and addresses.
const LargeSize = 200_000

// supplyMap returns the source of each turn's map. It leaves no garbage.
func (f *fixture[K, V]) supplyMap(keys order) func() (m any, isNew bool) {
	stored := f.draw(keys)
	var kept any
	return func() (any, bool) {
		if kept != nil {
			return kept, false
		}
		m := f.filled(stored)
		if f.size >= LargeSize {
			kept, stored = m, input.Batch[K, V]{}
		}
		runtime.GC()
		return m, true
	}
}

// apply runs the loop, and checks its count against what so many keys should give.
func (f *fixture[K, V]) apply(m any, b input.Batch[K, V], keys int) error {
	count, last := f.run(m, b)
	if count > 0 && reflect.ValueOf(&last).Elem().IsZero() {
		return errors.New("wrong result: a value that was never stored")
	}
	return measure.Expect("the loop's count", count, f.counts(keys))
}

func (f *fixture[K, V]) expectCensus(m any, want int) error {
	if f.kind.census == "" {
		return nil
	}
	count, _ := f.subject.Loops[f.kind.census](m, input.Batch[K, V]{Values: &f.firstValues})
	return measure.Expect("what the map holds", count, want)
}
