package mapbench

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

const worstCells = 10

func workloadOf(c measure.Cell) string { return c.Workload }
func shapeOf(c measure.Cell) string    { return c.Shape }
func sizeOf(c measure.Cell) int        { return c.Size }
func goroutinesOf(c measure.Cell) int  { return c.Goroutines }

// A comparison sets one contender against another.
type comparison struct {
	*measure.Results
	subject, peer string
}

// comparisons sets the first contender against each of the others.
func comparisons(r *measure.Results) (all []comparison) {
	for _, peer := range r.Contenders[1:] {
		all = append(all, comparison{r, r.Contenders[0], peer})
	}
	return all
}

func (c comparison) speed(cell measure.Cell) float64 {
	return c.Ratio(cell, c.subject, c.peer, measure.NsPerOp)
}

// mean is a geometric mean in which each workload weighs the same, however many cells it has.
func (c comparison) mean(cells []measure.Cell) float64 {
	return measure.GeoMean(measure.Distinct(cells, workloadOf), func(workload string) float64 {
		return measure.GeoMean(having(cells, workloadOf, workload), c.speed)
	})
}

func (c comparison) worstFirst(cells []measure.Cell) []measure.Cell {
	return slices.SortedFunc(slices.Values(cells), func(a, b measure.Cell) int { return cmp.Compare(c.speed(a), c.speed(b)) })
}

// having returns the cells whose field has one of the values.
func having[T comparable](cells []measure.Cell, field func(measure.Cell) T, values ...T) []measure.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c measure.Cell) bool { return !slices.Contains(values, field(c)) })
}

func reportGrid(w io.Writer, r *measure.Results, o measure.Options) {
	if o.Cells || len(r.Contenders) == 1 {
		printCells(w, "Wall time for each operation, ns", r, r.Cells, measure.NsPerOp)
	}
	if len(r.Contenders) == 1 || o.Cells && len(r.Cells) == 1 {
		return
	}
	first := comparisons(r)[0]
	reportBreakdown(w, first, "shape", shapeOf)
	reportBreakdown(w, first, "size", sizeOf)
	reportBreakdown(w, first, "goroutines", goroutinesOf)
	if len(r.Cells) > worstCells {
		printCells(w, "The worst cells against "+first.peer+", ns", r, first.worstFirst(r.Cells)[:worstCells], measure.NsPerOp)
	}
	reportMeans(w, "Reported apart", r, having(r.Cells, workloadOf, workloadsOf(apart)...), false)
	reportMeans(w, "Single keys", r, having(r.Cells, workloadOf, workloadsOf(headline)...), true)
}

// reportMeans has a row for each workload, and if asked one for them all.
func reportMeans(w io.Writer, title string, r *measure.Results, cells []measure.Cell, overall bool) {
	header := []string{"workload", "cells"}
	for _, c := range comparisons(r) {
		header = append(header, c.peer, "worst cell")
	}
	table := report.NewTable(fmt.Sprintf("%s: %s's speed over each other's (geometric means; above 1 is faster)", title, r.Contenders[0]), header...)
	addRow := func(label string, cells []measure.Cell) {
		row := []string{label, fmt.Sprint(len(cells))}
		for _, c := range comparisons(r) {
			row = append(row, report.Ratio(c.mean(cells)), report.Ratio(c.speed(c.worstFirst(cells)[0])))
		}
		table.Add(row...)
	}
	workloads := measure.Distinct(cells, workloadOf)
	for _, workload := range workloads {
		addRow(workload, having(cells, workloadOf, workload))
	}
	if overall && len(workloads) > 1 {
		table.Rule()
		addRow(fmt.Sprintf("mean of %d", len(workloads)), cells)
	}
	table.Print(w)
}

// reportBreakdown shows each workload's mean at each value of a field.
func reportBreakdown[T comparable](w io.Writer, c comparison, title string, field func(measure.Cell) T) {
	values := measure.Distinct(c.Cells, field)
	if len(values) < 2 {
		return
	}
	header := []string{"workload"}
	for _, value := range values {
		header = append(header, fmt.Sprint(value))
	}
	table := report.NewTable(fmt.Sprintf("%s's speed over %s's, by %s", c.subject, c.peer, title), header...)
	for _, workload := range measure.Distinct(c.Cells, workloadOf) {
		row := []string{workload}
		for _, value := range values {
			row = append(row, report.Ratio(c.mean(having(c.Of(workload), field, value))))
		}
		table.Add(row...)
	}
	table.Print(w)
}

func chartGrid(dir, suite string, r *measure.Results) error {
	reference := r.Contenders[0]
	if slices.Contains(r.Contenders, baseline) {
		reference = baseline
	}
	chart := report.Chart{
		Title: "Throughput by workload",
		Y:     fmt.Sprintf("speed over %s's (higher is better)", reference),
		Ticks: measure.Distinct(r.Cells, workloadOf),
	}
	for _, contender := range r.Contenders {
		series := report.Series{Name: contender}
		for _, workload := range chart.Ticks {
			series.Y = append(series.Y, comparison{r, contender, reference}.mean(r.Of(workload)))
		}
		chart.Series = append(chart.Series, series)
	}
	if suite == "map" {
		suite = "throughput"
	}
	return report.SaveBars(filepath.Join(dir, suite+".svg"), chart)
}
