package mapbench

import (
	"cmp"
	"io"
	"math"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

// What keys and values point to is made beforehand, and is not counted.
const (
	bytesPerEntry = "B/entry"
	bytesPerMap   = "B/map"
)

// A probe is a measurement of one contender at one shape and size.
type probe func(s anyShape, contender string, size int) (measure.Reading, error)

// planProbe makes a trial for each shape and size.
func planProbe(name string, run probe, shapes []anyShape, sizes []int, entrants []string, rounds int) (trials []measure.Trial) {
	for _, s := range shapes {
		for _, size := range sizes {
			if size > s.maxSize() {
				continue
			}
			cell := measure.Cell{Workload: name, Shape: s.shapeName(), Size: size}
			trials = append(trials, measure.Single(cell, entrants, rounds, func() func(string) (measure.Reading, error) {
				return func(contender string) (measure.Reading, error) { return run(s, contender, size) }
			}))
		}
	}
	return trials
}

func allContenders(o measure.Options) []string {
	return measure.Among(o.Contenders, contenders, contenders...)
}

// Memory averages over a doubling, since any one size flatters the map that
// happens to be fullest there.
var Memory = measure.Suite{
	Name:       "memory",
	About:      "bytes an entry for each shape, averaged over a doubling",
	Shapes:     shapeNames(allShapes),
	Contenders: contenders,
	Plan: func(o measure.Options) (trials []measure.Trial) {
		for _, s := range chosenShapes(o, append(slices.Clone(tunedShapes), largeValues)...) {
			sizes := measure.Or(o.Sizes, min(30_000, s.maxSize()))
			trials = append(trials, planProbe("memory", anyShape.bytesOverDoubling, []anyShape{s}, sizes, allContenders(o), cmp.Or(o.Rounds, 1))...)
		}
		return trials
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		report.Cells(w, "Bytes an entry, averaged from the size to its double", r, r.Cells, bytesPerEntry, subject, baseline)
	},
}

func (s shape[K, V]) bytesOverDoubling(contender string, from int) (measure.Reading, error) {
	const steps = 16
	keys, pool := s.keys(2*from), s.values()
	before := settledBytes()
	d := newDriver[K, V](entrant{name: contender})
	size, sum := 0, 0.0
	for step := range steps {
		next := int(float64(from) * math.Exp2((float64(step)+0.5)/steps))
		d.store(keys[size:next], pool)
		size = next
		sum += float64(measure.LiveBytes()-before) / float64(size)
	}
	runtime.KeepAlive(keys)
	runtime.KeepAlive(pool)
	return measure.Reading{Ops: size, Values: map[string]float64{bytesPerEntry: sum / steps}}, expectSize(d, size)
}

// settledBytes collects twice, since a sync.Pool keeps its contents through one collection.
func settledBytes() int64 {
	runtime.GC()
	return measure.LiveBytes()
}

// Footprint is memory by size.
var Footprint = measure.Suite{
	Name:       "footprint",
	About:      "memory by size, from one entry to over a million",
	Shapes:     shapeNames(allShapes),
	Contenders: contenders,
	Plan: func(o measure.Options) []measure.Trial {
		sizes := []int{1, 2, 3}
		for size := 5.0; size < 1.5e6; size *= 1.5 {
			sizes = append(sizes, int(size))
		}
		return planProbe("footprint", anyShape.bytesAt, chosenShapes(o, stringPtr), measure.Or(o.Sizes, sizes...), allContenders(o), cmp.Or(o.Rounds, 1))
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		report.Cells(w, "Bytes in a map", r, r.Cells, bytesPerMap, subject, baseline)
	},
	Charts: chartFootprint,
}

// bytesAt averages over many maps if they are small.
func (s shape[K, V]) bytesAt(contender string, size int) (measure.Reading, error) {
	keys, pool := s.keys(size), s.values()
	maps := make([]table[K, V], max(1, 5000/size))
	d := newDriver[K, V](entrant{name: contender})
	before := settledBytes()
	for i := range maps {
		d.build(size, keys, nil, pool)
		maps[i] = d.table()
	}
	each := float64(measure.LiveBytes()-before) / float64(len(maps))
	runtime.KeepAlive(keys)
	runtime.KeepAlive(pool)
	runtime.KeepAlive(maps)
	return measure.Reading{Ops: size, Values: map[string]float64{bytesPerMap: each, bytesPerEntry: each / float64(size)}}, expectSize(d, size)
}

func chartFootprint(dir string, r *measure.Results) error {
	cells := r.Where(func(c measure.Cell) bool { return c.Shape == r.Cells[0].Shape })
	chart := report.Chart{Title: "Memory by size, " + cells[0].Shape, X: "entries", Y: "bytes an entry", LogY: true}
	chart.Series = report.SeriesOver(r, cells, sizeOf, func(c measure.Cell, contender string) float64 { return r.Median(c, contender, bytesPerEntry) })
	return report.SaveLines(filepath.Join(dir, "memory.svg"), chart)
}
