package lockbench

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

// A goal is the speed that one of our locks should have over a peer.
type goal struct {
	workload, subject, peer string
	ratio                   float64
}

var goals = []goal{
	{"uncontended", "monitor", baseline, 0.95},
	{"uncontended", "barging", baseline, 0.95},
	{"uncontended", "biased", "monitor", 1},
	{"uncontended", "lightweight", "monitor", 1 / 1.3},
	{"contended", "monitor", baseline, 1},
	{"contended", "barging", baseline, 1},
	{"context", "monitor", "channel", 2},
	{"context", "monitor", "semaphore", 2},
	{"context", "barging", "channel", 2},
	{"context", "barging", "semaphore", 2},
	{"buffer", "barging", baseline, 1},
	{"broadcast", "monitor", baseline, 0.9},
	{"broadcast", "barging", baseline, 1},
	{"read100", "readwrite", "sync-rw", 3},
	{"read100", "readwrite", "rbmutex", 1},
	{"read99", "readwrite", "sync-rw", 1},
	{"read99", "readwrite", "rbmutex", 1},
	{"read90", "readwrite", "sync-rw", 1},
	{"read90", "readwrite", "rbmutex", 1},
	{"keyed", "keylocks", "moby", 2},
}

// cellsOf leaves out the cells of a contest that had one goroutine.
func cellsOf(r *measure.Results, workload string) []measure.Cell {
	return r.Where(func(c measure.Cell) bool { return c.Workload == workload && c.Goroutines != 1 })
}

func reportLocks(w io.Writer, r *measure.Results, o measure.Options) {
	reportAlone(w, r)
	for _, workload := range []string{"contended", "context"} {
		report.Cells(w, "Wall time for each acquisition, ns", r, r.Of(workload), measure.NsPerOp, "monitor", baseline)
		if o.Cells {
			for _, cell := range r.Of(workload) {
				reportContests(w, r, cell.String(), []measure.Cell{cell})
			}
		}
		reportContests(w, r, workload+": geometric means over the cells, the worst of their worst waits, the sum of their unserved", cellsOf(r, workload))
	}
	report.Cells(w, "Wall time for each item through a bounded buffer, ns (mutex uses sync.Cond)",
		r, slices.Concat(r.Of("buffer"), r.Of("broadcast")), measure.NsPerOp, "barging", baseline)
	report.Cells(w, "Wall time for each read or write, ns",
		r, slices.Concat(r.Of("read100"), r.Of("read99"), r.Of("read90")), measure.NsPerOp, "readwrite", "sync-rw")
	report.Cells(w, "Wall time to lock and unlock one of 8 keys, ns", r, r.Of("keyed"), measure.NsPerOp, "keylocks", "moby")
	reportGoals(w, r)
}

func reportAlone(w io.Writer, r *measure.Results) {
	first, again := measure.Cell{Workload: "uncontended"}, measure.Cell{Workload: "reentry"}
	table := report.NewTable("Lock and Unlock by one goroutine", "lock", "ns", "bytes allocated", "ns if already held")
	for _, contender := range r.In([]measure.Cell{first, again}) {
		reentry := r.Median(again, contender, measure.NsPerOp)
		if contender == baseline {
			reentry = math.NaN()
		}
		table.Add(contender, report.Number(r.Median(first, contender, measure.NsPerOp)),
			report.Number(r.Median(first, contender, measure.BytesPerOp)), report.Number(reentry))
	}
	table.Print(w)
}

func reportContests(w io.Writer, r *measure.Results, title string, cells []measure.Cell) {
	table := report.NewTable(title, "lock", "ns", "CPU ns", "p50 wait", "p99 wait", "worst wait", "fairness", "unserved")
	for _, contender := range r.In(cells) {
		mean := func(unit string) float64 {
			return measure.GeoMean(cells, func(c measure.Cell) float64 { return r.Median(c, contender, unit) })
		}
		var worst, idle float64
		for _, cell := range cells {
			worst = max(worst, r.Median(cell, contender, worstWait))
			idle += r.Median(cell, contender, unserved)
		}
		table.Add(contender, report.Number(mean(measure.NsPerOp)), report.Number(mean(cpuPerOp)),
			report.Duration(mean(p50Wait)), report.Duration(mean(p99Wait)), report.Duration(worst),
			report.Ratio(mean(fairness)), fmt.Sprintf("%.0f", idle))
	}
	table.Print(w)
}

func reportGoals(w io.Writer, r *measure.Results) {
	table := report.NewTable("Speed over the peer: geometric means, above 1 ours is faster", "workload", "lock", "peer", "ratio", "worst cell", "goal", "met")
	for _, g := range goals {
		cells := cellsOf(r, g.workload)
		ratio := func(c measure.Cell) float64 { return r.Ratio(c, g.subject, g.peer, measure.NsPerOp) }
		mean := measure.GeoMean(cells, ratio)
		if math.IsNaN(mean) {
			continue
		}
		worst, met := mean, "no"
		for _, cell := range cells {
			worst = min(worst, ratio(cell))
		}
		if mean >= g.ratio {
			met = "yes"
		}
		table.Add(g.workload, g.subject, g.peer, report.Ratio(mean), report.Ratio(worst), report.Ratio(g.ratio), met)
	}
	table.Print(w)
}

// charted leaves out the locking modes, whose lines would hide the rest.
func charted(series []report.Series) []report.Series {
	main := slices.DeleteFunc(slices.Clone(series), func(s report.Series) bool {
		_, isMode := modes[s.Name]
		return isMode
	})
	return measure.Or(main, series...)
}

func chartLocks(dir string, r *measure.Results) error {
	cells := r.Of("contended")
	if len(cells) == 0 {
		return nil
	}
	over := func(cells []measure.Cell, y func(measure.Cell, string) float64) []report.Series {
		return charted(report.SeriesOver(r, cells, func(c measure.Cell) int { return c.Goroutines }, y))
	}
	load := func(c measure.Cell) string { return fmt.Sprintf("%v held, %v outside", c.Hold, c.Outside) }
	loads := measure.Distinct(cells, load)
	under := func(name string) []measure.Cell {
		return slices.DeleteFunc(slices.Clone(cells), func(c measure.Cell) bool { return load(c) != name })
	}

	var throughput []report.Chart
	for _, name := range loads {
		throughput = append(throughput, report.Chart{
			Title: name, X: "goroutines", Y: "acquisitions a second",
			Series: over(under(name), func(c measure.Cell, lock string) float64 { return 1e9 / r.Median(c, lock, measure.NsPerOp) }),
		})
	}

	// The last load has work both inside and outside, as most programs do.
	typical := loads[len(loads)-1]
	var costs []report.Chart
	for _, panel := range []struct{ unit, label string }{
		{p99Wait, "p99 wait"}, {worstWait, "worst wait"}, {cpuPerOp, "CPU time an acquisition"}, {fairness, "fairness (1 is equal shares)"},
	} {
		if _, known := cpuTime(); panel.unit == cpuPerOp && !known {
			continue
		}
		chart := report.Chart{
			Title: typical, X: "goroutines", Y: panel.label, LogY: panel.unit == p99Wait || panel.unit == worstWait,
			Series: over(under(typical), func(c measure.Cell, lock string) float64 { return r.Median(c, lock, panel.unit) }),
		}
		if panel.unit != fairness {
			chart.FormatY = report.Duration
		}
		costs = append(costs, chart)
	}
	return errors.Join(
		report.SaveLines(filepath.Join(dir, "lock-throughput.svg"), throughput...),
		report.SaveLines(filepath.Join(dir, "lock-waits.svg"), costs...))
}
