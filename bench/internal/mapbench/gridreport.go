package mapbench

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

const worstCells = 12

// peersIn returns the other projects' maps that were measured.
func peersIn(r *measure.Results) []string {
	return slices.DeleteFunc(slices.Clone(r.Contenders), func(name string) bool { return name == subject })
}

// againstBest returns the peer that does best in the cell, and chm's ratio to it.
func againstBest(r *measure.Results, cell measure.Cell) (best string, ratio float64) {
	ratio = math.NaN()
	for _, peer := range peersIn(r) {
		if against := r.Ratio(cell, subject, peer, measure.NsPerOp); best == "" || against < ratio {
			best, ratio = peer, against
		}
	}
	return best, ratio
}

// meanRatio is the contender's speed over the peer's, as a geometric mean over the cells.
func meanRatio(r *measure.Results, cells []measure.Cell, contender, peer string) float64 {
	return measure.GeoMean(cells, func(c measure.Cell) float64 { return r.Ratio(c, contender, peer, measure.NsPerOp) })
}

func workloadsIn(r *measure.Results) []string {
	return measure.Among(measure.Distinct(r.Cells, workloadOf), workloadNames())
}

func reportGrid(w io.Writer, r *measure.Results, o measure.Options) {
	compared := len(r.Contenders) > 1 && r.Contenders[0] == subject
	if o.Cells || !compared {
		report.Cells(w, "Wall time for each operation, ns", r, r.Cells, measure.NsPerOp, subject, baseline)
	}
	if !compared {
		return
	}
	reportWorkloads(w, r)
	peer := peersIn(r)[0]
	reportBreakdown(w, r, peer, "shape", measure.Distinct(r.Cells, shapeOf), shapeOf)
	if o.Full || o.Narrowed() {
		sized := r.Where(func(c measure.Cell) bool { return workloadNamed(c.Workload).onlySize == 0 })
		reportBreakdown(w, r, peer, "size", slices.Sorted(slices.Values(measure.Distinct(sized, sizeOf))), sizeOf)
		reportBreakdown(w, r, peer, "goroutines", measure.Distinct(r.Cells, goroutinesOf), goroutinesOf)
	}
	reportWorst(w, r)
}

func reportWorkloads(w io.Writer, r *measure.Results) {
	var ratios []func(measure.Cell) float64
	for _, peer := range peersIn(r) {
		ratios = append(ratios, func(c measure.Cell) float64 { return r.Ratio(c, subject, peer, measure.NsPerOp) })
	}
	ratios = append(ratios, func(c measure.Cell) float64 {
		_, ratio := againstBest(r, c)
		return ratio
	})
	table := report.NewTable("chm's speed over each peer's: geometric means, above 1 chm is faster",
		slices.Concat([]string{"workload", "cells"}, peersIn(r), []string{"best peer"})...)
	// Each workload weighs the same, however many cells it has.
	addRow := func(label string, cells int, names ...string) {
		row := []string{label, fmt.Sprint(cells)}
		for _, ratio := range ratios {
			row = append(row, report.Ratio(measure.GeoMean(names, func(name string) float64 { return measure.GeoMean(r.Of(name), ratio) })))
		}
		table.Add(row...)
	}
	for _, name := range workloadsIn(r) {
		addRow(name, len(r.Of(name)), name)
	}
	table.Rule()
	addRow("all workloads", len(r.Cells), workloadsIn(r)...)
	table.Print(w)
}

// reportBreakdown shows each workload's ratio to the peer at each value of a field.
func reportBreakdown[T comparable](w io.Writer, r *measure.Results, peer, title string, values []T, field func(measure.Cell) T) {
	if len(values) < 2 {
		return
	}
	header := []string{"workload"}
	for _, value := range values {
		header = append(header, fmt.Sprint(value))
	}
	table := report.NewTable(fmt.Sprintf("chm's speed over %s's, by %s", peer, title), header...)
	for _, name := range workloadsIn(r) {
		row := []string{name}
		for _, value := range values {
			cells := r.Where(func(c measure.Cell) bool { return c.Workload == name && field(c) == value })
			row = append(row, report.Ratio(meanRatio(r, cells, subject, peer)))
		}
		table.Add(row...)
	}
	table.Print(w)
}

func reportWorst(w io.Writer, r *measure.Results) {
	ratio := func(c measure.Cell) float64 {
		_, ratio := againstBest(r, c)
		return ratio
	}
	cells := slices.SortedFunc(slices.Values(r.Cells), func(a, b measure.Cell) int { return cmp.Compare(ratio(a), ratio(b)) })
	behind := r.Where(func(c measure.Cell) bool { return ratio(c) < 0.9 })
	table := report.NewTable(fmt.Sprintf("chm's worst cells: %d of %d are below 0.9 of their best peer", len(behind), len(cells)),
		"cell", "best peer", "its ns", "chm's ns", "ratio")
	for _, cell := range cells[:min(worstCells, len(cells))] {
		best, ratio := againstBest(r, cell)
		table.Add(cell.String(), best,
			report.Number(r.Median(cell, best, measure.NsPerOp)), report.Number(r.Median(cell, subject, measure.NsPerOp)), report.Ratio(ratio))
	}
	table.Print(w)
}

func chartGrid(dir string, r *measure.Results) error {
	reference := r.Contenders[0]
	if slices.Contains(r.Contenders, baseline) {
		reference = baseline
	}
	chart := report.Chart{
		Title: "Throughput by workload",
		Y:     fmt.Sprintf("speed over %s's (higher is better)", reference),
		Ticks: workloadsIn(r),
	}
	for _, contender := range r.Contenders {
		series := report.Series{Name: contender}
		for _, name := range workloadsIn(r) {
			series.Y = append(series.Y, meanRatio(r, r.Of(name), contender, reference))
		}
		chart.Series = append(chart.Series, series)
	}
	return report.SaveBars(filepath.Join(dir, "throughput.svg"), chart)
}
