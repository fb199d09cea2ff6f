package mapbench

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A family is the workloads that can use the same map one after another.
type family int

const (
	settled family = iota // the set of keys does not change
	counting
	churning
	renewing
	filling
)

type workload struct {
	name   string
	family family
	// onlySize, if set, is the size of a workload that the map's size does not bear on.
	onlySize int
}

const (
	tinySize = 3
	hotSize  = 100
)

// Readers come before writers, so they see a shared map as it was filled.
var workloads = []workload{
	{"hit", settled, 0},
	{"zipf", settled, 0},
	{"miss", settled, 0},
	{"range", settled, 0},
	{"read90", settled, 0},
	{"overwrite", settled, 0},
	{"counter", counting, 0},
	{"churn", churning, 0},
	{"churn-new", renewing, 0},
	{"fill", filling, 0},
	{"tiny", filling, tinySize},
	{"hot-read90", settled, hotSize},
	{"hot-counter", counting, hotSize},
}

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

func workloadNamed(name string) workload { return workloads[slices.Index(workloadNames(), name)] }

// A fixture is the inputs for cells of one family, shape and size.
type fixture[K, V comparable] struct {
	shape[K, V]
	cells  []measure.Cell
	size   int
	span   time.Duration
	stored []K
	pool   *valuePool[V]
}

func (s shape[K, V]) gridTurn(cells []measure.Cell, o measure.Options) measure.Turn {
	size := cells[0].Size
	f := &fixture[K, V]{s, cells, size, o.Span, s.keys(size), s.values()}
	var turn func(entrant) ([]measure.Reading, error)
	switch workloadNamed(cells[0].Workload).family {
	case settled:
		turn = f.settledTurn()
	case counting:
		turn = f.countingTurn()
	case churning:
		turn = f.churnTurn(f.recurringKeys)
	case renewing:
		turn = f.churnTurn(f.newKeys)
	case filling:
		turn = f.fillTurn()
	}
	return func(contender string) ([]measure.Reading, error) { return turn(entrant{contender, o.Interface}) }
}

// eachCell collects what the set-up and the previous contender left, and then
// measures the cells in order.
func (f *fixture[K, V]) eachCell(run func(measure.Cell) (measure.Reading, error)) (readings []measure.Reading, err error) {
	runtime.GC()
	for _, cell := range f.cells {
		reading, err := run(cell)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cell.Workload, err)
		}
		readings = append(readings, reading)
	}
	return readings, nil
}

// orders draws the order of keys for each of the cells' workloads.
func (f *fixture[K, V]) orders() map[string][]K {
	orders := map[string][]K{}
	var uniform []K
	for _, name := range measure.Distinct(f.cells, workloadOf) {
		switch name {
		case "range":
		case "zipf":
			orders[name] = f.zipf(f.size)
		case "miss":
			orders[name] = f.uniform(f.size, f.spare(f.size, max(f.size, minOrder)))
		case "hot-read90", "hot-counter":
			orders[name] = f.draw(batchOps, func(int) int { return f.size / 2 })
		default:
			if uniform == nil {
				uniform = f.uniform(0, f.size)
			}
			orders[name] = uniform
		}
	}
	return orders
}

func (f *fixture[K, V]) settledTurn() func(entrant) ([]measure.Reading, error) {
	orders := f.orders()
	return func(e entrant) ([]measure.Reading, error) {
		d := newDriver[K, V](e)
		d.store(f.stored, f.pool)
		readings, err := f.eachCell(func(cell measure.Cell) (measure.Reading, error) {
			return measure.Throughput(cell.Goroutines, f.span, f.settledBatch(d, cell, orders[cell.Workload]))
		})
		return readings, cmp.Or(err, expectSize(d, f.size))
	}
}

func (f *fixture[K, V]) settledBatch(d driver[K, V], cell measure.Cell, order []K) measure.Batch {
	if cell.Workload == "range" {
		passes := max(1, batchOps/f.size)
		return func(int) (int, error) {
			seen, _, last := d.scan(passes)
			return seen, expectFound(seen, passes*f.size, last)
		}
	}
	return overBatches(order, cell.Goroutines, func(keys []K) error {
		switch cell.Workload {
		case "overwrite":
			d.store(keys, f.pool)
			return nil
		case "read90", "hot-read90":
			found, last := d.mix(keys, f.pool)
			return expectFound(found, len(keys)-len(keys)/mixPeriod, last)
		case "miss":
			found, last := d.load(keys)
			return expectFound(found, 0, last)
		default:
			found, last := d.load(keys)
			return expectFound(found, len(keys), last)
		}
	})
}

func (f *fixture[K, V]) countingTurn() func(entrant) ([]measure.Reading, error) {
	orders := f.orders()
	return func(e entrant) ([]measure.Reading, error) {
		t := newTally[K](e)
		t.addEach(f.stored)
		var added atomic.Int64
		readings, err := f.eachCell(func(cell measure.Cell) (measure.Reading, error) {
			return measure.Throughput(cell.Goroutines, f.span, overBatches(orders[cell.Workload], cell.Goroutines, func(keys []K) error {
				t.addEach(keys)
				added.Add(int64(len(keys)))
				return nil
			}))
		})
		sum := 0
		for _, count := range t.counts {
			sum += count
		}
		return readings, cmp.Or(err, measure.Expect("the sum of the counters", sum, int(added.Load())+f.size))
	}
}

// sharedFillSize is the least size at which goroutines fill one map together.
// Below it they would spend more time meeting than storing, so each fills its own.
const sharedFillSize = 20_000

func (f *fixture[K, V]) fillTurn() func(entrant) ([]measure.Reading, error) {
	return func(e entrant) ([]measure.Reading, error) {
		return f.eachCell(func(cell measure.Cell) (measure.Reading, error) {
			if f.size < sharedFillSize {
				return f.fillApart(e, cell)
			}
			return f.fillTogether(e, cell.Goroutines)
		})
	}
}

// fillApart counts Stores, but for "tiny" whole lives of a map: make, store, look up, drop.
func (f *fixture[K, V]) fillApart(e entrant, cell measure.Cell) (measure.Reading, error) {
	maps := max(1, batchOps/f.size)
	keys, ops := f.keys(maps*f.size), maps*f.size
	var probes []K
	if cell.Workload == "tiny" {
		probes, ops = f.keys(len(keys)), maps
	}
	drivers := make([]driver[K, V], cell.Goroutines)
	for i := range drivers {
		drivers[i] = newDriver[K, V](e)
	}
	reading, err := measure.Throughput(cell.Goroutines, f.span, func(worker int) (int, error) {
		return ops, measure.Expect("keys found", drivers[worker].build(f.size, keys, probes, f.pool), len(probes))
	})
	return reading, cmp.Or(err, expectSize(drivers[0], f.size))
}

func (f *fixture[K, V]) fillTogether(e entrant, workers int) (measure.Reading, error) {
	d := newDriver[K, V](e)
	reading, err := measure.Time(workers, func() (int, error) {
		return measure.Sustain(1, f.span, func(int) (int, error) {
			d.reset()
			return measure.Parallel(workers, func(worker int) (int, error) {
				from, to := share(f.size, worker, workers)
				d.store(f.stored[from:to], f.pool)
				return to - from, nil
			})
		})
	})
	err = cmp.Or(err, expectSize(d, f.size))
	runtime.GC() // or the next fill would start with this map's headroom
	return reading, err
}

// share returns the bounds of one of several nearly equal parts of n.
func share(n, part, parts int) (from, to int) {
	bound := func(part int) int { return part*(n/parts) + min(part, n%parts) }
	return bound(part), bound(part + 1)
}

func expectFound[V comparable](found, want int, last V) error {
	var zero V
	if found > 0 && last == zero {
		return errors.New("wrong result: a value that was never stored")
	}
	return measure.Expect("entries found", found, want)
}

func expectSize[K, V comparable](d driver[K, V], want int) error {
	size, _, _ := d.scan(1)
	return measure.Expect("the map's size", size, want)
}
