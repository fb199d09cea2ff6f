// Package lockbench measures monitorcore's locks and chm.Locks beside those of
// package sync, a channel, x/sync's semaphore, xsync's RBMutex and moby/locker.
package lockbench

import (
	"cmp"
	"slices"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// Contention is every lock benchmark.
var Contention = measure.Suite{
	Name:       "locks",
	About:      "throughput, waits, fairness and CPU time of the locks",
	Workloads:  workloadNames(),
	Contenders: slices.Concat(contenders, readWriteContenders, keyedContenders),
	Plan:       plan,
	Report:     reportLocks,
	Charts:     chartLocks,
}

type workload struct {
	name       string
	contenders []string
	goroutines []int // nil for one goroutine, whatever the user chose
	works      bool  // has work inside and outside the lock
	run        func(cell measure.Cell, contender string, o measure.Options) (measure.Reading, error)
}

var workloads = []workload{
	{"uncontended", contenders, nil, false, alone},
	{"reentry", slices.Concat(ours, []string{baseline}), nil, false, alone},
	{"contended", contenders, []int{1, 2, 8, 64, 1000}, true, contended},
	{"context", []string{"monitor", "barging", "fair", "channel", "semaphore"}, []int{2, 8, 64, 1000}, true, contended},
	{"buffer", []string{"barging", "fair", baseline, "channel"}, []int{2, 8, 64}, false, buffered},
	{"broadcast", slices.Concat(ours, []string{baseline}), []int{2, 8, 64}, false, buffered},
	{"read100", readWriteContenders, []int{1, 2, 8, 64}, false, reading(100, 0)},
	{"read99", readWriteContenders, []int{1, 2, 8, 64}, false, reading(99, 1)},
	{"read90", readWriteContenders, []int{1, 2, 8, 64}, false, reading(9, 1)},
	{"keyed", keyedContenders, []int{1, 64}, false, keyed},
}

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	return names
}

func plan(o measure.Options) (trials []measure.Trial) {
	o.Span = cmp.Or(o.Span, 40*time.Millisecond)
	for _, w := range workloads {
		if !measure.Allows(o.Workloads, w.name) {
			continue
		}
		for _, cell := range w.cells(o) {
			trials = append(trials, measure.Single(cell, measure.Among(o.Contenders, w.contenders, w.contenders...), cmp.Or(o.Rounds, 3),
				func() func(string) (measure.Reading, error) {
					return func(contender string) (measure.Reading, error) { return w.run(cell, contender, o) }
				}))
		}
	}
	return trials
}

func (w workload) cells(o measure.Options) (cells []measure.Cell) {
	if w.goroutines == nil {
		return []measure.Cell{{Workload: w.name}}
	}
	holds, outsides := []time.Duration{0}, []time.Duration{0}
	if w.works {
		holds, outsides = measure.Or(o.Holds, 0, time.Microsecond), measure.Or(o.Outsides, 0, 500*time.Nanosecond)
	}
	for _, hold := range holds {
		for _, outside := range outsides {
			for _, goroutines := range measure.Or(o.Goroutines, w.goroutines...) {
				cells = append(cells, measure.Cell{Workload: w.name, Goroutines: goroutines, Hold: hold, Outside: outside})
			}
		}
	}
	return cells
}
