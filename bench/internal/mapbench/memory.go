package mapbench

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

// Memory covers the small maps, from 100 to 2,000 entries, and two sizes of large ones.
var Memory = spec{
	name: "memory", about: "bytes an entry in small and large maps, averaged over a doubling", tags: []string{"map"},
	series:     seriesOf([]int{100, 220, 470, 1_000, 30_000, 150_000}, nil, "memory"),
	contenders: contenders, defaultContenders: pair, shapes: anyShape, defaultShapes: append(shapeNames(rig.Tuned...), rig.Wide.Name),
	rounds: 1,
	report: reportMemory,
}.suite()

func reportMemory(w io.Writer, r *measure.Results, _ measure.Options) {
	const smallSize = 2_000
	printCells(w, "Bytes an entry, averaged from the size to its double", r, r.Cells, rig.BytesPerEntry)
	table := report.NewTable(fmt.Sprintf("%s's memory over each other's (below 1 is less)", r.Contenders[0]), "maps", "geometric mean", "worst cell")
	for _, c := range comparisons(r) {
		share := func(cell measure.Cell) float64 { return r.Ratio(cell, c.peer, c.subject, rig.BytesPerEntry) }
		addRow := func(label string, cells []measure.Cell) {
			var shares []float64
			for _, cell := range cells {
				shares = append(shares, share(cell))
			}
			if len(cells) > 0 {
				table.Add(c.peer+", "+label, report.Ratio(measure.GeoMean(cells, share)), report.Ratio(slices.Max(shares)))
			}
		}
		addRow("up to 2,000 entries", r.Where(func(cell measure.Cell) bool { return 2*cell.Size <= smallSize }))
		addRow("larger", r.Where(func(cell measure.Cell) bool { return 2*cell.Size > smallSize }))
	}
	table.Print(w)
}

// Footprint is memory by size.
var Footprint = spec{
	name: "footprint", about: "memory by size, from one entry to over a million", tags: []string{"map"},
	series:     seriesOf(footprintSizes(), nil, "footprint"),
	contenders: contenders, defaultContenders: withPeers, shapes: anyShape, defaultShapes: []string{"string-ptr"},
	rounds: 1,
	report: everyCell("Bytes in a map", rig.BytesPerMap), charts: chartFootprint,
}.suite()

func footprintSizes() []int {
	sizes := []int{1, 2, 3}
	for size := 5.0; size < 1.5e6; size *= 1.5 {
		sizes = append(sizes, int(size))
	}
	return sizes
}

func chartFootprint(dir string, r *measure.Results) error {
	cells := r.Where(func(c measure.Cell) bool { return c.Shape == r.Cells[0].Shape })
	chart := report.Chart{Title: "Memory by size, " + cells[0].Shape, X: "entries", Y: "bytes an entry", LogY: true}
	chart.Series = report.SeriesOver(r, cells, sizeOf, func(c measure.Cell, contender string) float64 { return r.Median(c, contender, rig.BytesPerEntry) })
	return report.SaveLines(filepath.Join(dir, "memory.svg"), chart)
}

// Collector times a full collection of a heap that is one map, with its keys and values.
var Collector = spec{
	name: "gc", about: "time of a full collection with a map of 4M entries", tags: []string{"map"},
	series:     seriesOf([]int{4_000_000}, nil, "gc"),
	contenders: contenders, defaultContenders: pair, shapes: anyShape, defaultShapes: twoShapes,
	report: everyCell("A full collection, ms", rig.CollectionMs),
}.suite()
