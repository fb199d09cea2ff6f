package soak

import (
	"context"

	"github.com/concurrent/concurrent/monitorcore"
)

// LockNames are the locks that can be soaked: Monitor, the four modes of a
// Class, and the two kinds of ReentrantLock.
var LockNames = []string{"monitor", "lightweight", "legacy", "inflated", "biased", "barging", "fair"}

// A lock is a monitor, or a ReentrantLock with one condition.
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

// LockWorkload returns the workload of one of LockNames.
func LockWorkload(name string) Workload {
	return lockWorkload("lock "+name, func() func() lock { return lockMaker(name) })
}

// lockWorkload asks for a new maker in each round, since a class stops biasing
// for good after enough contention.
func lockWorkload(name string, newMaker func() func() lock) Workload {
	return Workload{name, func(r *round) {
		newLock := newMaker()
		runExclusion(r, newLock)
		runTurns(r, newLock())
		runHandOffs(r, newLock())
	}}
}

func lockMaker(name string) func() lock {
	switch name {
	case "monitor":
		return func() lock { return new(monitorcore.Monitor) }
	case "barging":
		return func() lock { return withCondition(new(monitorcore.ReentrantLock)) }
	case "fair":
		return func() lock { return withCondition(monitorcore.NewFairLock()) }
	}
	class := monitorcore.NewClass(map[string]monitorcore.Mode{
		"lightweight": monitorcore.ModeLightweight,
		"legacy":      monitorcore.ModeLegacy,
		"inflated":    monitorcore.ModeMonitor,
		"biased":      monitorcore.ModeBiased,
	}[name])
	return func() lock { return class.NewMonitor() }
}

// A conditionLock gives a ReentrantLock a monitor's names.
type conditionLock struct {
	*monitorcore.ReentrantLock
	condition *monitorcore.Condition
}

func withCondition(l *monitorcore.ReentrantLock) lock { return conditionLock{l, l.NewCondition()} }

func (l conditionLock) Wait()                                 { l.condition.Await() }
func (l conditionLock) WaitContext(ctx context.Context) error { return l.condition.AwaitContext(ctx) }
func (l conditionLock) Notify()                               { l.condition.Signal() }
func (l conditionLock) NotifyAll()                            { l.condition.SignalAll() }

// Inspect is for the goroutine that holds the lock.
func (l conditionLock) Inspect() monitorcore.Snapshot {
	return monitorcore.Snapshot{Depth: l.HoldCount(), Blocked: l.QueueLength(), Waiting: l.condition.WaitQueueLength()}
}

// auditLock checks that a lock at rest is free and has nobody queued.
func auditLock(w *worker, l lock) {
	if !l.TryLock() {
		w.failf("TryLock failed on a lock at rest")
		return
	}
	defer l.Unlock()
	if s := l.Inspect(); s.Depth != 1 || s.Blocked != 0 || s.Waiting != 0 {
		w.failf("a lock at rest, locked once, has depth %d, %d blocked and %d waiting", s.Depth, s.Blocked, s.Waiting)
	}
}

// holding runs f with l locked depth times, and checks that f leaves it so.
func holding(w *worker, l lock, depth int, f func()) {
	for range depth {
		l.Lock()
	}
	f()
	if got := l.Inspect().Depth; got != depth {
		w.failf("the lock is held %d times; want %d", got, depth)
	}
	for range depth {
		l.Unlock()
	}
}
