package soak

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/monitorcore"
)

// A Report is what a soak has done so far.
type Report struct {
	Elapsed    time.Duration
	Operations int64

	workloads   []workloadTotals
	operations  map[string]int64
	rarePaths   map[string]int64
	heap        struct{ first, last, peak byteSize }
	collections uint32
}

type workloadTotals struct {
	name       string
	rounds     int
	operations int64
	elapsed    time.Duration
}

func newReport(config Config) *Report {
	report := &Report{operations: map[string]int64{}, rarePaths: map[string]int64{}}
	for _, workload := range config.Workloads {
		report.workloads = append(report.workloads, workloadTotals{name: workload.Name})
	}
	return report
}

// finish adds the counts that the process keeps.
func (r *Report) finish() {
	counters := monitorcore.ReadCounters()
	for name, count := range map[string]uint64{
		"inflations": counters.Inflations, "deflations": counters.Deflations,
		"spins won": counters.SpinsWon, "parks": counters.Parks, "revocations": counters.Revocations,
		"bulk rebiases": counters.BulkRebiases, "bulk revocations": counters.BulkRevocations,
	} {
		r.rarePaths["monitors: "+name] = int64(count)
	}
	for name, count := range testmode.PathCounts() {
		r.rarePaths["branch: "+name] = int64(count)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	r.collections = stats.NumGC
}

// Status is a line for a progress bar.
func (r *Report) Status() string {
	status := fmt.Sprintf("%.1fM operations", float64(r.Operations)/1e6)
	if r.heap.last > 0 {
		status += fmt.Sprintf(", heap %v", r.heap.last)
	}
	return status
}

// Print writes the summary.
func (r *Report) Print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "WORKLOAD\t%12s\t%8s\t%8s\n", "OPERATIONS", "ROUNDS", "SECONDS")
	for _, totals := range r.workloads {
		fmt.Fprintf(table, "%s\t%12d\t%8d\t%8.1f\n", totals.name, totals.operations, totals.rounds, totals.elapsed.Seconds())
	}
	printCounts(table, "OPERATION", r.operations)
	printCounts(table, "RARE PATH", r.rarePaths)
	table.Flush()
	fmt.Fprintf(w, "\n%d operations and %d collections in %v\n", r.Operations, r.collections, r.Elapsed.Round(time.Millisecond))
	if r.heap.first > 0 {
		fmt.Fprintf(w, "live heap at rest: %v at first, %v at last, %v at most\n", r.heap.first, r.heap.last, r.heap.peak)
	}
}

func printCounts(table io.Writer, title string, counts map[string]int64) {
	fmt.Fprintf(table, "\n%s\t%12s\n", title, "COUNT")
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(table, "%s\t%12d\n", name, counts[name])
	}
}
