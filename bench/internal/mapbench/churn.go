package mapbench

import (
	"cmp"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A lane is a cyclic sequence of keys, of which a sliding window is in the map.
// Each step deletes the window's oldest key and stores the one after its newest.
// Lanes have no key in common and one goroutine drives each, so every Delete
// removes an entry, every Store adds one, and the map's size is steady.
type lane[K any] struct {
	leaving  []K // the sequence
	entering []K // other copies of the same keys, a window further on
	window   int
}

// A sequence lists the keys of one of several lanes, for a map of n entries. It
// starts with the lane's share of the first n keys.
type sequence func(n, lane, lanes int) []int

// recurringKeys alternates between the lane's share of the first n keys and of
// the next n, in a new order each time.
func (f *fixture[K, V]) recurringKeys(n, lane, lanes int) (indexes []int) {
	random := seeded()
	from, to := share(n, lane, lanes)
	for len(indexes) < max(batchOps, minOrder/lanes) {
		for _, first := range []int{from, n + from} {
			for _, i := range random.Perm(to - from) {
				indexes = append(indexes, first+i)
			}
		}
	}
	return indexes
}

// newKeys goes on to keys that the map has not held. They are made beforehand,
// so a long round does come back to them, but only after all the others.
func (f *fixture[K, V]) newKeys(n, lane, lanes int) (indexes []int) {
	from, to := share(n, lane, lanes)
	for i := from; i < to; i++ {
		indexes = append(indexes, i)
	}
	from, to = share(f.spare(n, 1<<18), lane, lanes)
	for i := from; i < to; i++ {
		indexes = append(indexes, n+i)
	}
	return slices.Repeat(indexes, (batchOps+len(indexes)-1)/len(indexes))
}

func (f *fixture[K, V]) churnTurn(keysOf sequence) func(entrant) ([]measure.Reading, error) {
	lanes := make([]lane[K], slices.Max(measure.Distinct(f.cells, goroutinesOf)))
	size := max(f.size, len(lanes)) // a lane needs an entry
	for i := range lanes {
		indexes := keysOf(size, i, len(lanes))
		from, to := share(size, i, len(lanes))
		lanes[i] = lane[K]{
			leaving:  f.draw(len(indexes), func(at int) int { return indexes[at] }),
			entering: f.draw(len(indexes), func(at int) int { return indexes[(at+to-from)%len(indexes)] }),
			window:   to - from,
		}
	}
	return func(e entrant) ([]measure.Reading, error) {
		d := newDriver[K, V](e)
		for _, l := range lanes {
			d.store(l.entering[len(l.entering)-l.window:], f.pool)
		}
		positions := make([]int, len(lanes))
		readings, err := f.eachCell(func(cell measure.Cell) (measure.Reading, error) {
			done := make([]int, cell.Goroutines)
			return measure.Throughput(cell.Goroutines, f.span, func(worker int) (int, error) {
				first, end := share(len(lanes), worker, cell.Goroutines)
				i := first + done[worker]%(end-first)
				done[worker]++
				l, from := lanes[i], positions[i]
				to := min(from+batchOps/2, len(l.leaving))
				d.replace(l.leaving[from:to], l.entering[from:to], f.pool)
				positions[i] = to % len(l.leaving)
				return 2 * (to - from), nil
			})
		})
		return readings, cmp.Or(err, expectSize(d, size))
	}
}
