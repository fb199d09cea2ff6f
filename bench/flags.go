package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

const (
	maxSize       = 50_000_000
	maxGoroutines = 10_000
	maxRounds     = 1000
)

type config struct {
	measure.Options
	suites                     []measure.Suite
	benchstatPath, chartDir    string
	quiet, buildOnly, prebuilt bool
}

// parseFlags writes the usage to help if asked for it.
func parseFlags(args []string, help io.Writer) (config, error) {
	var c config
	var suiteNames []string
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("suites", "`list` of suites, or all (default map)", list(&suiteNames, name))
	flags.Func("workloads", "`list` of workloads", list(&c.Workloads, name))
	flags.Func("shapes", "`list` of key and value types", list(&c.Shapes, name))
	flags.Func("contenders", "`list` of contenders; a map suite compares the first with the others", list(&c.Contenders, name))
	flags.Func("sizes", "`list` of entry counts", list(&c.Sizes, count(maxSize)))
	flags.Func("goroutines", "`list` of goroutine counts", list(&c.Goroutines, count(maxGoroutines)))
	flags.Func("holds", "`list` of times to work with a lock held, such as 0,100ns", list(&c.Holds, duration(0, time.Millisecond)))
	flags.Func("outside", "`list` of times to work between acquisitions", list(&c.Outsides, duration(0, time.Millisecond)))
	flags.Func("rounds", "`number` of turns for each contender in each cell (most suites: 3 or 7)", single(&c.Rounds, count(maxRounds)))
	flags.Func("time", "`length` of a turn (maps: 10ms, locks: 40ms)", single(&c.Span, duration(time.Microsecond, time.Minute)))
	flags.BoolVar(&c.Full, "full", false, "run every workload of the grid, on 1, 2 and 64 goroutines")
	flags.BoolVar(&c.HeldOut, "heldout", false, "use other shapes and sizes, which the map is not tuned to")
	flags.BoolVar(&c.Interface, "interface", false, "call through an interface (map and locks)")
	flags.BoolVar(&c.Cells, "cells", false, "print every cell")
	flags.BoolVar(&c.quiet, "quiet", false, "show no progress bar")
	flags.StringVar(&c.benchstatPath, "benchstat", "", "write every round to this `file`, for benchstat -col /impl")
	flags.StringVar(&c.chartDir, "charts", "", "write SVG charts to this `directory`")
	flags.StringVar(&c.Profile, "cpuprofile", "", "write a CPU profile of the first map, or of all locks, to this `file`; pprof -tagfocus timed leaves out the set-up")
	flags.Func("against", "add the contender against: the first one, built on the checkout in this `directory`", single(&c.Against, checkout))
	flags.Func("build", "only build the maps' programs, into this `directory`", c.keepPrograms(&c.buildOnly))
	flags.Func("prebuilt", "run the programs that -build left in this `directory`", c.keepPrograms(&c.prebuilt))

	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		printUsage(help, flags)
		return c, err
	case err != nil:
		return c, fmt.Errorf("%w (see -help)", err)
	case flags.NArg() > 0:
		return c, fmt.Errorf("unexpected argument %q: lists take commas and no spaces (see -help)", flags.Arg(0))
	case c.buildOnly && c.prebuilt:
		return c, errors.New("-build and -prebuilt do not go together")
	}
	if err := c.chooseSuites(suiteNames); err != nil {
		return c, err
	}
	if c.Profile != "" && len(c.suites) > 1 {
		return c, errors.New("-cpuprofile takes one suite at a time")
	}
	return c, c.checkNames()
}

func (c *config) keepPrograms(mode *bool) func(string) error {
	return func(dir string) (err error) {
		*mode = true
		c.Programs, err = filepath.Abs(dir)
		return err
	}
}

func (c *config) chooseSuites(names []string) error {
	names = measure.Or(names, allSuites[0].Name)
	known := []string{"all"}
	for _, suite := range allSuites {
		known = append(known, suite.Name)
		if slices.Contains(names, suite.Name) || slices.Contains(names, "all") {
			c.suites = append(c.suites, suite)
		}
	}
	return checkKnown("suite", names, known)
}

func (c *config) checkNames() error {
	var workloads, shapes, contenders []string
	for _, suite := range c.suites {
		workloads = append(workloads, suite.Workloads...)
		shapes = append(shapes, suite.Shapes...)
		contenders = append(contenders, suite.Contenders...)
	}
	return errors.Join(
		checkKnown("workload", c.Workloads, workloads),
		checkKnown("shape", c.Shapes, shapes),
		checkKnown("contender", c.Contenders, contenders))
}

func checkKnown(kind string, names, known []string) error {
	for _, name := range names {
		if len(known) == 0 {
			return fmt.Errorf("the chosen suites have no %s to choose (see -help)", kind)
		}
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return nil
}

func printUsage(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprint(w, "Usage: go run -C bench . [flags]\n\nLists are separated by commas. Relative paths start in bench/.\n\n")
	flags.SetOutput(w)
	flags.PrintDefaults()
	fmt.Fprintln(w, "\nSuites:")
	for _, suite := range allSuites {
		fmt.Fprintf(w, "  %-10s %s\n", suite.Name, suite.About)
		if len(suite.Workloads) > 1 {
			fmt.Fprintf(w, "%13sworkloads: %s\n", "", strings.Join(suite.Workloads, " "))
		}
		fmt.Fprintf(w, "%13scontenders: %s\n", "", strings.Join(suite.Contenders, " "))
	}
	fmt.Fprintln(w, "\nShapes:", strings.Join(allSuites[0].Shapes, " "))
	fmt.Fprintln(w, "type-ptr stops at 4096 entries.")
}

func single[T any](value *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*value, err = parse(text)
		return err
	}
}

func list[T comparable](values *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			value, err := parse(item)
			if err != nil {
				return err
			}
			if !slices.Contains(*values, value) {
				*values = append(*values, value)
			}
		}
		return nil
	}
}

func name(text string) (string, error) { return text, nil }

func checkout(dir string) (string, error) {
	if _, err := os.Stat(filepath.Join(dir, "chm")); err != nil {
		return "", fmt.Errorf("not a checkout of this library: %w", err)
	}
	return filepath.Abs(dir)
}

func count(limit int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > limit {
			return 0, fmt.Errorf("%q is not a whole number from 1 to %d", text, limit)
		}
		return n, nil
	}
}

func duration(least, most time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		d, err := time.ParseDuration(text)
		if err != nil || d < least || d > most {
			return 0, fmt.Errorf("%q is not a duration from %v to %v", text, least, most)
		}
		return d, nil
	}
}
