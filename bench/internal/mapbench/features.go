package mapbench

import (
	"io"
	"math"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

var (
	ordinarySizes = []int{900, 70_000}
	timeForEach   = everyCell("Wall time for each key, ns", measure.NsPerOp)
)

// Features compares each feature with the nearest thing in xsync. For
// chm-plain, LoadMany is a loop of Loads, and Reduce has one worker, not two.
var Features = spec{
	name: "features", about: "batches, bulk work and sets against xsync's equivalents", tags: []string{"map", "features"},
	series: append(seriesOf(ordinarySizes, nil, "clone", "deletefunc", "updateall", "insert", "set-add", "set-contains"),
		series{workload: "loadmany", sizes: []int{100, 3_000_000}, more: []string{plain}},
		series{workload: "reduce", sizes: []int{500_000}, more: []string{plain}}),
	defaultContenders: pair, shapes: anyShape, defaultShapes: twoShapes,
	report: timeForEach,
}.suite()

// Methods has every method of sync.Map, and each way that it can end.
var Methods = spec{
	name: "methods", about: "every method of sync.Map, as Map[any, any]", tags: []string{"methods"},
	series: append(seriesOf(ordinarySizes, two,
		"hit", "miss", "overwrite", "store-new", "swap", "loadorstore-hit", "loadorstore-miss",
		"delete", "delete-miss", "loadanddelete", "loadanddelete-miss",
		"compareandswap", "compareandswap-unequal", "compareandswap-miss",
		"compareanddelete", "compareanddelete-unequal", "compareanddelete-miss", "range"),
		seriesOf(ordinarySizes[:1], two, "clear", "store-clear")...),
	defaultContenders: []string{direct, syncMap}, defaultShapes: []string{"any-any"},
	report: func(w io.Writer, r *measure.Results, o measure.Options) {
		timeForEach(w, r, o)
		// Clearing an empty map can be next to free, and would swell the mean.
		reportMeans(w, "Methods", r, r.Where(func(c measure.Cell) bool { return c.Workload != "clear" }), true)
	},
}.suite()

// Loaders has a loader that does nothing. For chm-plain, a hit is a Load.
var Loaders = spec{
	name: "loaders", about: "LoadOrCompute's hits against Load, and its misses against xsync", tags: []string{"map", "loaders"},
	series: []series{
		{workload: "loadorcompute-hit", sizes: ordinarySizes, more: []string{plain}},
		{workload: "loadorcompute-miss", sizes: ordinarySizes},
	},
	defaultContenders: pair, shapes: anyShape, defaultShapes: twoShapes,
	report: timeForEach,
}.suite()

// Flights has all of a cell's goroutines miss each key together.
var Flights = spec{
	name: "flights", about: "LoadOrComputeContext's misses against singleflight in front of xsync", tags: []string{"map", "flights"},
	series:            seriesOf([]int{100}, []int{1, 8, 1000}, "flight", "flight-cancellable"),
	defaultContenders: pair, defaultShapes: []string{"string-ptr"}, // singleflight takes only strings
	report: everyCell("Wall time for each key, with all its callers, ns", measure.NsPerOp),
}.suite()

// Bytes sets a HashedMap of []byte keys against maps of strings.
var Bytes = spec{
	name: "bytes", about: "[]byte keys in a HashedMap, with LoadBytes, and in xsync with string(b)", tags: []string{"bytes"},
	series:            seriesOf(ordinarySizes, two, "hit", "miss"),
	defaultContenders: []string{direct, baseline, "loadbytes"}, defaultShapes: shapeNames(rig.Bytes),
	report: timeForEach,
}.suite()

// Random has chm alone, since no peer has the methods. Loads give the scale.
var Random = spec{
	name: "random", about: "Random, and Pop until the map is empty, beside Load", tags: []string{"map", "random"},
	series:            seriesOf(slices.Concat([]int{10}, ordinarySizes, []int{1_100_000}), two, "hit", "random", "pop"),
	defaultContenders: []string{direct}, shapes: anyShape, defaultShapes: []string{"int-int"},
	report: timeForEach,
}.suite()

// Collisions has chm alone, since no peer lets its hash be replaced.
var Collisions = spec{
	name: "collisions", about: "look-ups under a constant hash, by size", tags: []string{"collisions"},
	series:            seriesOf([]int{10, 100, 1_000, 10_000, 100_000}, nil, "hit"),
	defaultContenders: []string{direct}, defaultShapes: []string{"int-int", "string-ptr", "struct-ptr"},
	rounds: 3,
	report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		table := report.NewTable("Load when every key has the same hash (struct keys have a Compare)", "cell", "contender", "ns", "ns over log2(size)")
		for _, cell := range r.Cells {
			for _, contender := range r.Contenders {
				ns := r.Median(cell, contender, measure.NsPerOp)
				table.Add(cell.String(), contender, report.Number(ns), report.Number(ns/max(1, math.Log2(float64(cell.Size)))))
			}
		}
		table.Print(w)
	},
}.suite()
