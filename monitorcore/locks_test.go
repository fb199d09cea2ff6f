package monitorcore_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/monitorcore"
)

// lock is what every public lock can do, so that one test covers them all.
type lock interface {
	Lock()
	Unlock()
	TryLock() bool
	LockContext(ctx context.Context) error
	Do(f func())
	Wait()
	WaitContext(ctx context.Context) error
	Notify()
	NotifyAll()
	Inspect() monitorcore.Snapshot
}

// conditionLock gives a ReentrantLock with one Condition a monitor's names.
type conditionLock struct {
	*monitorcore.ReentrantLock
	condition *monitorcore.Condition
}

func withCondition(l *monitorcore.ReentrantLock) lock { return conditionLock{l, l.NewCondition()} }

func (l conditionLock) Wait()                                 { l.condition.Await() }
func (l conditionLock) WaitContext(ctx context.Context) error { return l.condition.AwaitContext(ctx) }
func (l conditionLock) Notify()                               { l.condition.Signal() }
func (l conditionLock) NotifyAll()                            { l.condition.SignalAll() }

// Inspect has the depth only for the holder.
func (l conditionLock) Inspect() monitorcore.Snapshot {
	return monitorcore.Snapshot{Depth: l.HoldCount(), Blocked: l.QueueLength(), Waiting: l.condition.WaitQueueLength()}
}

func newMonitor(mode monitorcore.Mode) *monitorcore.ClassMonitor {
	return monitorcore.NewClass(mode).NewMonitor()
}

var lockKinds = []struct {
	name string
	make func() lock
}{
	{"Monitor", func() lock { return new(monitorcore.Monitor) }},
	{"lightweight", func() lock { return newMonitor(monitorcore.ModeLightweight) }},
	{"legacy", func() lock { return newMonitor(monitorcore.ModeLegacy) }},
	{"heavy", func() lock { return newMonitor(monitorcore.ModeMonitor) }},
	{"biased", func() lock { return newMonitor(monitorcore.ModeBiased) }},
	{"barging", func() lock { return withCondition(new(monitorcore.ReentrantLock)) }},
	{"fair", func() lock { return withCondition(monitorcore.NewFairLock()) }},
}

func forEachLock(t *testing.T, test func(t *testing.T, newLock func() lock)) {
	t.Helper()
	for _, kind := range lockKinds {
		t.Run(kind.name, func(t *testing.T) { test(t, kind.make) })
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
