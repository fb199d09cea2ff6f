package monitorcore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/anylock"
	"github.com/concurrent/concurrent/monitorcore"
)

type lock = anylock.Lock

func newMonitor(mode monitorcore.Mode) *monitorcore.ClassMonitor {
	return monitorcore.NewClass(mode).NewMonitor()
}

func forEachLock(t *testing.T, test func(t *testing.T, newLock func() lock)) {
	t.Helper()
	for _, name := range anylock.Names {
		t.Run(name, func(t *testing.T) { test(t, func() lock { return anylock.New(name) }) })
	}
}

// requireIdle checks that l is free, and that no waiter left a trace.
func requireIdle(t require.TestingT, l lock) {
	s := l.Inspect()
	require.Zero(t, s.Depth+s.Blocked+s.Waiting, s)
	counters := monitorcore.ReadCounters()
	require.Equal(t, counters.Inflations, counters.Deflations, "a monitor is still inflated")
	require.True(t, l.TryLock(), "the lock is not free")
	l.Unlock()
}

func repeat(n int, f func()) {
	for range n {
		f()
	}
}
