// Bench measures chm and monitorcore beside their peers. README.md has the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/concurrent/concurrent/bench/internal/lockbench"
	"github.com/concurrent/concurrent/bench/internal/mapbench"
	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

// allSuites begins with the default one.
var allSuites = []measure.Suite{
	mapbench.Throughput, mapbench.Apart, mapbench.Ways, mapbench.Methods,
	mapbench.Loaders, mapbench.Flights, mapbench.Bytes, mapbench.Random, mapbench.Features, mapbench.Collisions,
	mapbench.Memory, mapbench.Footprint, mapbench.Collector, mapbench.Growth, mapbench.Scale,
	mapbench.Compile, lockbench.Contention,
}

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
	if c.Programs == "" {
		if c.Programs, err = os.MkdirTemp("", "bench"); err != nil {
			return err
		}
		defer os.RemoveAll(c.Programs)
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
	if err := os.WriteFile(cmp.Or(c.Profile, os.DevNull), nil, 0o644); err != nil {
		return fmt.Errorf("-cpuprofile: %w", err)
	}

	for i, suite := range c.suites {
		if suite.Build != nil && !c.prebuilt {
			if !c.quiet {
				fmt.Fprintf(stderr, "Building the programs of the %s suite\n", suite.Name)
			}
			if err := suite.Build(c.Options, plans[i]); err != nil {
				return err
			}
		}
	}
	if c.buildOnly {
		return nil
	}

	fmt.Fprintln(stdout, report.Machine())
	for i, suite := range c.suites {
		results, err := c.measure(suite, plans[i], stderr)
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

func (c config) measure(suite measure.Suite, trials []measure.Trial, progress io.Writer) (results *measure.Results, err error) {
	work := func() error {
		results, err = runTrials(suite.Name, trials, progress, !c.quiet)
		return err
	}
	if suite.Stop != nil { // its programs profile themselves
		err = errors.Join(work(), suite.Stop())
	} else {
		err = measure.WithProfile(c.Profile, work)
	}
	return results, err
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
