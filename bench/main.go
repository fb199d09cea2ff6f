// Bench measures chm and monitorcore beside their peers. README.md has the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/concurrent/concurrent/bench/internal/lockbench"
	"github.com/concurrent/concurrent/bench/internal/mapbench"
	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

var (
	defaultSuites = []measure.Suite{mapbench.Throughput, mapbench.Memory, mapbench.Growth}
	allSuites     = append(slices.Clone(defaultSuites),
		mapbench.Footprint, mapbench.Collector, mapbench.Scale, mapbench.Collisions, mapbench.Features, mapbench.Adapter, lockbench.Contention)
)

func main() {
	if err := run(os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout, stderr io.Writer) (err error) {
	c, err := parseFlags(args, stdout)
	if err != nil {
		return err
	}
	plans := make([][]measure.Trial, len(c.suites))
	for i, suite := range c.suites {
		plans[i] = slices.DeleteFunc(suite.Plan(c.Options), func(t measure.Trial) bool { return t.Turns() == 0 })
		if len(plans[i]) == 0 {
			return fmt.Errorf("the %s suite has nothing to measure: no workload, shape, size and contender chosen go together", suite.Name)
		}
	}

	// A bad path is reported now, not after minutes of measuring.
	if c.chartDir != "" {
		if err := os.MkdirAll(c.chartDir, 0o755); err != nil {
			return fmt.Errorf("-charts: %w", err)
		}
	}
	lines, err := os.Create(cmp.Or(c.benchstatPath, os.DevNull))
	if err != nil {
		return fmt.Errorf("-benchstat: %w", err)
	}
	defer func() { err = errors.Join(err, lines.Close()) }()
	if c.profilePath != "" {
		profile, err := os.Create(c.profilePath)
		if err != nil {
			return fmt.Errorf("-cpuprofile: %w", err)
		}
		defer profile.Close()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	fmt.Fprintln(stdout, report.Machine())
	for i, suite := range c.suites {
		results, err := runTrials(suite.Name, plans[i], stderr, !c.quiet)
		if err != nil {
			return err
		}
		suite.Report(stdout, results, c.Options)
		if err := report.Benchmarks(lines, suite.Name, results); err != nil {
			return err
		}
		if c.chartDir != "" && suite.Charts != nil {
			if err := suite.Charts(c.chartDir, results); err != nil {
				return err
			}
		}
	}
	return nil
}

func runTrials(name string, trials []measure.Trial, progress io.Writer, visible bool) (*measure.Results, error) {
	turns := 0
	for _, trial := range trials {
		turns += trial.Turns()
	}
	// The bar is drawn only between turns, so it takes no time from them.
	bar := progressbar.NewOptions(turns, progressbar.OptionSetDescription(name), progressbar.OptionSetWriter(progress),
		progressbar.OptionSetVisibility(visible), progressbar.OptionThrottle(time.Second), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetPredictTime(false)) // turns differ too much in length
	results := new(measure.Results)
	for _, trial := range trials {
		if err := trial.Run(results, func() { _ = bar.Add(1) }); err != nil {
			return nil, err
		}
	}
	return results, nil
}
