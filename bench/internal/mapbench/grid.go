package mapbench

import (
	"slices"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

var (
	tunedSizes   = []int{10, 130, 2_000, 45_000, 1_100_000}
	heldOutSizes = []int{37, 610, 9_100, 730_000}
	two          = []int{2}

	// The headline figure is the mean of these.
	headline = seriesOf(tunedSizes, two, "hit", "miss", "read90", "overwrite", "churn", "fill")
	// These differ so much from map to map, or overlap the others so much, that a
	// mean with them would say more about the choice of workloads than about the maps.
	apart = append(seriesOf(tunedSizes, two, "zipf", "churn-new", "counter", "range"),
		series{workload: "tiny", sizes: []int{input.TinySize}, goroutines: two, fixedSize: true},
		series{workload: "hot-read90", sizes: []int{100}, goroutines: two, fixedSize: true},
		series{workload: "hot-counter", sizes: []int{100}, goroutines: two, fixedSize: true})
)

// The suites of the grid differ only in what they run by default.
var (
	Throughput = grid("map", "the headline: six workloads by shape and size", headline, shapeNames(rig.Tuned...), pair)
	Apart      = grid("apart", "iteration, tiny maps, hot keys, counters, skewed reads and new keys", apart, shapeNames(rig.Tuned...), pair)
	Ways       = grid("ways", "chm itself, through chm/xsync and through a generic wrapper", headline, twoShapes, append(slices.Clone(ways), baseline))
)

var twoShapes = []string{"string-ptr", "int-int"}

func grid(name, about string, defaults []series, shapes, entrants []string) measure.Suite {
	return spec{
		name: name, about: about, tags: []string{"map"},
		series:     slices.Concat(headline, apart),
		contenders: contenders, defaultContenders: entrants,
		shapes: anyShape, defaultShapes: shapes,
		adjust: func(o measure.Options) measure.Options {
			if o.HeldOut {
				o.Sizes = measure.Or(o.Sizes, heldOutSizes...)
			}
			if o.Full {
				o.Goroutines = measure.Or(o.Goroutines, 1, 2, 64)
			} else {
				o.Workloads = measure.Or(o.Workloads, workloadsOf(defaults)...)
			}
			return o
		},
		report: reportGrid,
		charts: func(dir string, r *measure.Results) error { return chartGrid(dir, name, r) },
	}.suite()
}
