// Soak runs maps and locks for a long time under constant collection. It checks
// every result, and watches for hangs, heap growth and leaked goroutines.
//
//	go run -C stress/cmd/soak . -duration 10m
//
// It exits with 0 if it found no fault, also after Ctrl-C, with 1 if it found
// one and with 2 for a bad flag. Built with -tags chm_checks, it also checks the
// map's invariants and counts each rare branch.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/concurrent/concurrent/stress/cmd/soak/internal/soak"
)

const (
	exitFault = 1
	exitUsage = 2

	maxGoroutines = 10_000
)

func main() {
	config, err := parse(os.Args[1:], os.Stdout)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "soak: %v\nRun with -help for the flags.\n", err)
		os.Exit(exitUsage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the round
	os.Exit(run(ctx, config, os.Stdout, os.Stderr))
}

func parse(args []string, help io.Writer) (soak.Config, error) {
	var config soak.Config
	mapNames := slices.Concat(soak.MapNames, []string{"none"})
	lockNames := slices.Concat(soak.LockNames, []string{"all", "none"})
	flags := flag.NewFlagSet("soak", flag.ContinueOnError)
	mapName := flags.String("map", "chm", "the map to soak: "+strings.Join(mapNames, ", "))
	lockName := flags.String("locks", "all", "the locks to soak: "+strings.Join(lockNames, ", "))
	flags.DurationVar(&config.Duration, "duration", time.Minute, "how long to run, such as 30s or 20m")
	flags.IntVar(&config.Goroutines, "goroutines", 8, "how many goroutines work at once")
	flags.Uint64Var(&config.Seed, "seed", 0, "the seed that chooses the operations (default random)")
	flags.DurationVar(&config.Patience, "hang", 30*time.Second, "how long without progress counts as a hang")
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(help)
		flags.Usage()
		return config, err
	case err != nil:
		return config, err
	case flags.NArg() > 0:
		return config, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case !slices.Contains(mapNames, *mapName):
		return config, fmt.Errorf("-map is %q; want one of %s", *mapName, strings.Join(mapNames, ", "))
	case !slices.Contains(lockNames, *lockName):
		return config, fmt.Errorf("-locks is %q; want one of %s", *lockName, strings.Join(lockNames, ", "))
	case *mapName == "none" && *lockName == "none":
		return config, errors.New("-map and -locks are both none, which leaves nothing to soak")
	case config.Duration <= 0:
		return config, fmt.Errorf("-duration is %v; want more than zero", config.Duration)
	case config.Patience < time.Second:
		return config, fmt.Errorf("-hang is %v; want at least 1s", config.Patience)
	case config.Goroutines < 1 || config.Goroutines > maxGoroutines:
		return config, fmt.Errorf("-goroutines is %d; want 1 to %d", config.Goroutines, maxGoroutines)
	}

	if config.Seed == 0 {
		config.Seed = 1 + rand.Uint64N(1e9)
	}
	if *mapName != "none" {
		config.Workloads = soak.MapWorkloads(*mapName)
	}
	for _, name := range soak.LockNames {
		if *lockName == name || *lockName == "all" {
			config.Workloads = append(config.Workloads, soak.LockWorkload(name))
		}
	}
	return config, nil
}

func run(ctx context.Context, config soak.Config, stdout, stderr io.Writer) (exitCode int) {
	// The seed comes first, since a fatal error of the runtime would lose it.
	fmt.Fprintf(stdout, "soaking for %v on %d goroutines with -seed %d\n", config.Duration, config.Goroutines, config.Seed)
	total := config.Duration.Milliseconds() + 1
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(stderr), progressbar.OptionSetWidth(20), progressbar.OptionThrottle(time.Second))
	config.Progress = func(report *soak.Report) {
		bar.Describe(report.Status())
		_ = bar.Set64(min(report.Elapsed.Milliseconds(), total)) // a broken terminal should not end the soak
	}
	report, err := soak.Run(ctx, config)
	fmt.Fprint(stderr, "\n\n")
	report.Print(stdout)
	switch {
	case err != nil:
		fmt.Fprintf(stdout, "FAULT with -seed %d: %v\n", config.Seed, err)
		return exitFault
	case ctx.Err() != nil:
		fmt.Fprintln(stdout, "interrupted; no fault so far")
	default:
		fmt.Fprintln(stdout, "no fault")
	}
	return 0
}
