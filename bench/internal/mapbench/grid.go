// Package mapbench measures chm beside other concurrent maps.
//
// Each peer gets its best ordinary use, with default settings:
//
//	contender  is                            counts with       ranges with
//	chm        chm.Map                       Add               Range
//	xsync      puzpuzpuz/xsync's Map         Compute           RangeRelaxed
//	syncmap    sync.Map                      an *atomic.Int64  Range
//	cmap       orcaman/concurrent-map        Upsert            IterCb
//	rwmutex    a built-in map under RWMutex  m[k]++            range, read-locked
package mapbench

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

// Throughput is the grid of workloads, shapes, sizes and goroutine counts.
var Throughput = measure.Suite{
	Name:       "map",
	About:      "throughput by workload, shape, size and goroutines",
	Workloads:  workloadNames(),
	Shapes:     shapeNames(allShapes),
	Contenders: contenders,
	Plan:       func(o measure.Options) []measure.Trial { return planGrid(o, allContenders(o)) },
	Report:     reportGrid,
	Charts:     chartGrid,
}

// Adapter runs a part of the grid on chm/xsync and on the chm beneath it.
var Adapter = measure.Suite{
	Name:       "adapter",
	About:      "what chm/xsync adds to chm's time",
	Workloads:  workloadNames(),
	Shapes:     shapeNames(allShapes),
	Contenders: []string{subject, adapted},
	Plan: func(o measure.Options) []measure.Trial {
		o.Shapes = shapeNames(chosenShapes(o, stringPtr, intInt))
		o.Sizes, o.Goroutines, o.Rounds = measure.Or(o.Sizes, 130, 45_000), measure.Or(o.Goroutines, 1), cmp.Or(o.Rounds, 5)
		return planGrid(o, []string{subject, adapted})
	},
	Report: func(w io.Writer, r *measure.Results, o measure.Options) {
		if o.Cells {
			report.Cells(w, "Wall time for each operation, ns", r, r.Cells, measure.NsPerOp, subject, adapted)
		}
		table := report.NewTable("chm/xsync's time over chm's (it counts with Compute, chm with Add)", "workload", "ratio")
		for _, name := range workloadsIn(r) {
			table.Add(name, report.Ratio(meanRatio(r, r.Of(name), subject, adapted)))
		}
		table.Print(w)
	},
}

var (
	tunedSizes      = []int{10, 130, 2_000, 45_000, 1_100_000}
	heldOutSizes    = []int{37, 610, 9_100, 730_000}
	goroutineCounts = []int{1, 2, 64}
)

// largeSize is where a map takes so long to build that a family's cells share
// one. Smaller cells each get their own, so that rivals run closer together.
const largeSize = 200_000

func workloadOf(c measure.Cell) string { return c.Workload }
func shapeOf(c measure.Cell) string    { return c.Shape }
func sizeOf(c measure.Cell) int        { return c.Size }
func goroutinesOf(c measure.Cell) int  { return c.Goroutines }

func planGrid(o measure.Options, entrants []string) (trials []measure.Trial) {
	sampled := !o.Full && !o.Narrowed()
	shapes := chosenShapes(o, tunedShapes...)
	for i, s := range shapes {
		cells := gridCells(s, o)
		if sampled {
			cells = sample(cells, i, len(shapes))
		}
		for _, group := range groupCells(cells) {
			rounds, span := effort(group[0].Size, sampled)
			chosen := o
			chosen.Span = cmp.Or(o.Span, span)
			trials = append(trials, measure.Trial{
				Cells:      group,
				Contenders: entrants,
				Rounds:     cmp.Or(o.Rounds, rounds),
				Prepare:    func() measure.Turn { return s.gridTurn(group, chosen) },
			})
		}
	}
	return trials
}

// effort gives large maps fewer and longer rounds, since each round builds one anew.
func effort(size int, sampled bool) (rounds int, span time.Duration) {
	switch {
	case size < largeSize && sampled:
		return 3, 6 * time.Millisecond
	case size < largeSize:
		return 3, 10 * time.Millisecond
	case sampled:
		return 1, 20 * time.Millisecond
	default:
		return 2, 20 * time.Millisecond
	}
}

// gridCells returns all the chosen cells of one shape.
func gridCells(s anyShape, o measure.Options) (cells []measure.Cell) {
	defaultSizes := tunedSizes
	if o.HeldOut {
		defaultSizes = heldOutSizes
	}
	for _, name := range measure.Among(o.Workloads, workloadNames(), workloadNames()...) {
		sizes := measure.Or(o.Sizes, defaultSizes...)
		if only := workloadNamed(name).onlySize; only != 0 {
			sizes = []int{only}
		}
		for _, size := range sizes {
			for _, goroutines := range measure.Or(o.Goroutines, goroutineCounts...) {
				if max(size, goroutines) <= s.maxSize() {
					cells = append(cells, measure.Cell{Workload: name, Shape: s.shapeName(), Size: size, Goroutines: goroutines})
				}
			}
		}
	}
	return cells
}

// sample thins the cells of the i-th of several shapes. Every workload meets
// every shape once on a small map, with sizes and goroutine counts in rotation,
// and one shape on a large map.
func sample(cells []measure.Cell, i, shapes int) (kept []measure.Cell) {
	// The shape that has each family's large map.
	largeShapes := [...]int{settled: 0, counting: 3, churning: 4, renewing: 6, filling: 3}
	for w, workload := range workloads {
		var small, large []measure.Cell
		for _, cell := range cells {
			switch {
			case cell.Workload != workload.name:
			case cell.Size < largeSize:
				small = append(small, cell)
			case largeShapes[workload.family]%shapes == i:
				large = append(large, cell)
			}
		}
		sizes := len(small) / len(goroutineCounts)
		kept = append(kept, small[(w+i)%sizes*len(goroutineCounts)+(2*w+i)%len(goroutineCounts)])
		if len(large) > 0 {
			kept = append(kept, large[w%len(large)])
		}
	}
	return kept
}

// groupCells gathers the cells of one shape that will share a map.
func groupCells(cells []measure.Cell) (groups [][]measure.Cell) {
	for _, cell := range cells {
		i := slices.IndexFunc(groups, func(group []measure.Cell) bool {
			return cell.Size >= largeSize && cell.Size == group[0].Size &&
				workloadNamed(cell.Workload).family == workloadNamed(group[0].Workload).family
		})
		if i < 0 {
			groups = append(groups, []measure.Cell{cell})
		} else {
			groups[i] = append(groups[i], cell)
		}
	}
	return groups
}
