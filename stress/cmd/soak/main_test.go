package main

import (
	"context"
	"flag"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/stress"
	"github.com/concurrent/concurrent/stress/cmd/soak/internal/soak"
	"github.com/concurrent/concurrent/stress/internal/gallery"
)

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"-map java":             `-map is "java"; want one of chm, sync, locked, none`,
		"-locks spin":           `-locks is "spin"`,
		"-map none -locks none": "nothing to soak",
		"-duration 10":          `invalid value "10" for flag -duration`,
		"-duration -1s":         "-duration is -1s",
		"-goroutines 0":         "want 1 to 10000",
		"-goroutines 10001":     "want 1 to 10000",
		"-seed -1":              "flag -seed",
		"-hang 1ms":             "at least 1s",
		"-speed 3":              "not defined: -speed",
		"chm":                   `unexpected argument "chm"`,
	} {
		_, err := parse(strings.Fields(args), io.Discard)
		assert.ErrorContains(t, err, want, args)
	}
}

func TestHelpListsTheFlags(t *testing.T) {
	var help strings.Builder
	_, err := parse([]string{"-help"}, &help)
	require.ErrorIs(t, err, flag.ErrHelp)
	assert.Contains(t, help.String(), "-goroutines")
}

func configOf(t *testing.T, args string) soak.Config {
	config, err := parse(strings.Fields(args), io.Discard)
	require.NoError(t, err)
	return config
}

func TestSoundRunShowsProgressAndASummary(t *testing.T) {
	var stdout, stderr strings.Builder
	require.Zero(t, run(t.Context(), configOf(t, "-map none -locks fair -duration 1ms -seed 7"), &stdout, &stderr))
	assert.Regexp(t, `(?s)-seed 7\n.*lock fair.*RARE PATH.*no fault\n$`, stdout.String())
	assert.Contains(t, stderr.String(), "operations")
}

func TestInterruptStopsCleanly(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	var stdout strings.Builder
	require.Zero(t, run(ctx, configOf(t, "-duration 1h"), &stdout, io.Discard))
	assert.Contains(t, stdout.String(), "interrupted")
}

func TestFaultExitsWithOne(t *testing.T) {
	config := configOf(t, "-duration 1m -seed 7")
	config.Workloads = []soak.Workload{
		soak.HistoryWorkload("faulty", func() stress.Map { return gallery.New(gallery.ZeroMeansAbsent) }),
	}
	var stdout strings.Builder
	require.Equal(t, exitFault, run(t.Context(), config, &stdout, io.Discard))
	assert.Contains(t, stdout.String(), "FAULT with -seed 7: faulty")
}
