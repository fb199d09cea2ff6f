// Package anylock gives the public locks one interface, so that tests and soaks
// are written once for all of them.
package anylock

import (
	"context"

	"github.com/concurrent/concurrent/monitorcore"
)

// Lock is a monitor, or a ReentrantLock with one condition.
type Lock interface {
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

// Names are the kinds of lock: Monitor, the four modes of a Class, and the two
// kinds of ReentrantLock.
var Names = []string{"monitor", "lightweight", "legacy", "inflated", "biased", "barging", "fair"}

// Maker returns a constructor for one of Names. Its monitors share a new Class.
func Maker(name string) func() Lock {
	switch name {
	case "monitor":
		return func() Lock { return new(monitorcore.Monitor) }
	case "barging":
		return func() Lock { return WithCondition(new(monitorcore.ReentrantLock)) }
	case "fair":
		return func() Lock { return WithCondition(monitorcore.NewFairLock()) }
	}
	class := monitorcore.NewClass(map[string]monitorcore.Mode{
		"lightweight": monitorcore.ModeLightweight,
		"legacy":      monitorcore.ModeLegacy,
		"inflated":    monitorcore.ModeMonitor,
		"biased":      monitorcore.ModeBiased,
	}[name])
	return func() Lock { return class.NewMonitor() }
}

// New returns a lock of one of Names, with a Class of its own if it has one.
func New(name string) Lock { return Maker(name)() }

// conditionLock gives a ReentrantLock a monitor's names.
type conditionLock struct {
	*monitorcore.ReentrantLock
	condition *monitorcore.Condition
}

// WithCondition makes a Lock of l and a new condition.
func WithCondition(l *monitorcore.ReentrantLock) Lock { return conditionLock{l, l.NewCondition()} }

func (l conditionLock) Wait()                                 { l.condition.Await() }
func (l conditionLock) WaitContext(ctx context.Context) error { return l.condition.AwaitContext(ctx) }
func (l conditionLock) Notify()                               { l.condition.Signal() }
func (l conditionLock) NotifyAll()                            { l.condition.SignalAll() }

// Inspect has the depth only for the holder.
func (l conditionLock) Inspect() monitorcore.Snapshot {
	return monitorcore.Snapshot{Depth: l.HoldCount(), Blocked: l.QueueLength(), Waiting: l.condition.WaitQueueLength()}
}
