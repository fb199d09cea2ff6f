// Package report writes results as tables, benchmark lines and charts.
package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A Table has labels in its first column and figures in the rest.
type Table struct {
	title  string
	writer table.Writer
}

// NewTable starts a table.
func NewTable(title string, header ...string) Table {
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	writer.Style().Format.Header = text.FormatDefault
	writer.AppendHeader(toRow(header))
	var columns []table.ColumnConfig
	for number := 2; number <= len(header); number++ {
		columns = append(columns, table.ColumnConfig{Number: number, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	writer.SetColumnConfigs(columns)
	return Table{title, writer}
}

// Add appends a row.
func (t Table) Add(row ...string) { t.writer.AppendRow(toRow(row)) }

// Rule draws a line under the rows so far.
func (t Table) Rule() { t.writer.AppendSeparator() }

// Print writes the table, unless it has no rows.
func (t Table) Print(w io.Writer) {
	if t.writer.Length() > 0 {
		fmt.Fprintf(w, "\n%s\n%s\n", t.title, t.writer.Render())
	}
}

func toRow(texts []string) (row table.Row) {
	for _, text := range texts {
		row = append(row, text)
	}
	return row
}

// Cells prints each contender's median in each of the cells, and the ratio of
// the baseline's cost to the subject's if both ran.
func Cells(w io.Writer, title string, r *measure.Results, cells []measure.Cell, unit, subject, baseline string) {
	contenders := r.In(cells)
	header := append([]string{"cell"}, contenders...)
	compared := slices.Contains(contenders, subject) && slices.Contains(contenders, baseline)
	if compared {
		header = append(header, baseline+"/"+subject)
	}
	t := NewTable(title, header...)
	for _, cell := range cells {
		row := []string{cell.String()}
		for _, contender := range contenders {
			row = append(row, Number(r.Median(cell, contender, unit)))
		}
		if compared {
			row = append(row, Ratio(r.Ratio(cell, subject, baseline, unit)))
		}
		t.Add(row...)
	}
	t.Print(w)
}

const notMeasured = "-"

// Ratio formats x with two decimals.
func Ratio(x float64) string { return fixed(x, 2) }

// Number formats x with a decimal if it is small.
func Number(x float64) string {
	if x < 100 {
		return fixed(x, 1)
	}
	return fixed(x, 0)
}

func fixed(x float64, decimals int) string {
	if math.IsNaN(x) {
		return notMeasured
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Duration formats nanoseconds to three digits.
func Duration(ns float64) string {
	if math.IsNaN(ns) {
		return notMeasured
	}
	return time.Duration(ns).Round(time.Duration(math.Pow10(int(math.Log10(max(ns, 1))) - 2))).String()
}

// Count formats a large number briefly, as in 4M.
func Count(x float64) string {
	if x < 1000 {
		return humanize.FtoaWithDigits(x, 2)
	}
	value, prefix := humanize.ComputeSI(x)
	return humanize.FtoaWithDigits(value, 1) + prefix
}
