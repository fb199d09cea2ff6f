package rig

import (
	"cmp"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A lane is a cyclic order of keys, of which a sliding window is in the map.
// Each step deletes the window's oldest key and stores the one after its newest.
// Lanes have no key in common and one goroutine drives each, so every Delete
// removes an entry, every Store adds one, and the map's size is steady.
//
// A laneKeys lists the keys of one of several lanes, for a map of n entries. It
// starts with the lane's share of the first n keys, which is the window.
type laneKeys func(n, lane, lanes int) order

// recurringKeys alternates between the lane's share of the first n keys and of
// the next n, in a new order each time.
func recurringKeys(n, lane, lanes int) (o order) {
	random := seeded()
	from, to := share(n, lane, lanes)
	for len(o) < max(batchOps, minOrder/lanes) {
		for _, first := range []int{from, n + from} {
			for _, i := range random.Perm(to - from) {
				o = append(o, first+i)
			}
		}
	}
	return o
}

// freshKeys goes on to keys that the map has not held. They are made beforehand,
// so a long round does come back to them, but only after all the others.
func (f *fixture[K, V]) freshKeys(n, lane, lanes int) (o order) {
	from, to := share(n, lane, lanes)
	for i := from; i < to; i++ {
		o = append(o, i)
	}
	from, to = share(min(1<<18, f.keyCount-n), lane, lanes)
	for i := from; i < to; i++ {
		o = append(o, n+i)
	}
	return slices.Repeat(o, (batchOps+len(o)-1)/len(o))
}

func (f *fixture[K, V]) churn(keysOf laneKeys) turn {
	size := max(f.size, f.workers) // a lane needs an entry
	var windows order
	lanes := make([]input.Batch[K, V], f.workers)
	for lane := range lanes {
		o := keysOf(size, lane, f.workers)
		from, to := share(size, lane, f.workers)
		windows = append(windows, o[:to-from]...)
		steps := make(order, 0, 2*len(o))
		for i, leaving := range o {
			steps = append(steps, leaving, o[(i+to-from)%len(o)])
		}
		lanes[lane] = f.draw(steps)
	}
	nextMap, positions := f.supplyMap(windows), make([]int, f.workers)
	return func() (measure.Reading, error) {
		m, isNew := nextMap()
		if isNew {
			clear(positions)
		}
		reading, err := measure.Throughput(f.workers, f.Span, func(worker int) (int, error) {
			lane, from := lanes[worker], positions[worker]
			to := min(from+batchOps, len(lane.Keys))
			positions[worker] = to % len(lane.Keys)
			return to - from, f.apply(m, part(lane, from, to), to-from)
		})
		return reading, cmp.Or(err, f.expectCensus(m, size))
	}
}
