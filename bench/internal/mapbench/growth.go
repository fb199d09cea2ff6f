package mapbench

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

// Growth times each Store of a fill.
var Growth = spec{
	name: "growth", about: "pauses: latency percentiles and the worst Store in a fill to 4M", tags: []string{"map"},
	series:     seriesOf([]int{4_000_000}, nil, "growth"),
	contenders: contenders, defaultContenders: withPeers, shapes: anyShape, defaultShapes: []string{"int-int"},
	report: reportGrowth, charts: chartGrowth,
}.suite()

func reportGrowth(w io.Writer, r *measure.Results, _ measure.Options) {
	header := []string{"contender"}
	for _, p := range rig.Percentiles {
		header = append(header, p.Name)
	}
	for _, cell := range r.Cells {
		table := report.NewTable("Latency of one Store in "+cell.String(), append(header, "worst over "+r.Contenders[0]+"'s")...)
		for _, contender := range r.Contenders {
			row := []string{contender}
			for _, p := range rig.Percentiles {
				row = append(row, report.Duration(r.Median(cell, contender, p.Name+"-ns")))
			}
			table.Add(append(row, report.Ratio(r.Ratio(cell, r.Contenders[0], contender, "worst-ns")))...)
		}
		table.Print(w)
	}
}

func chartGrowth(dir string, r *measure.Results) error {
	cell := r.Cells[0]
	chart := report.Chart{
		Title: fmt.Sprintf("Latency of one Store while a map grows to %s entries, %s", report.Count(float64(cell.Size)), cell.Shape),
		X:     "percentile", Y: "latency", LogY: true, FormatY: report.Duration,
	}
	for _, p := range rig.Percentiles {
		chart.Ticks = append(chart.Ticks, p.Name)
	}
	for _, contender := range r.Contenders {
		series := report.Series{Name: contender}
		for i, p := range rig.Percentiles {
			series.X = append(series.X, float64(i))
			series.Y = append(series.Y, r.Median(cell, contender, p.Name+"-ns"))
		}
		chart.Series = append(chart.Series, series)
	}
	return report.SaveLines(filepath.Join(dir, "growth.svg"), chart)
}

// Scale uses sizes that are powers of two apart, so that each map is at the same
// point of its doubling in all of them.
var Scale = spec{
	name: "scale", about: "fill time and bytes an entry up to 20M entries", tags: []string{"map"},
	series:     seriesOf([]int{20_000_000 / 64, 20_000_000 / 8, 20_000_000}, nil, "scale"),
	contenders: contenders, defaultContenders: pair, shapes: anyShape, defaultShapes: []string{"int-int"},
	report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		printCells(w, "Fill time, ns an entry", r, r.Cells, measure.NsPerOp)
		printCells(w, "Bytes an entry", r, r.Cells, rig.BytesPerEntry)
	},
}.suite()
