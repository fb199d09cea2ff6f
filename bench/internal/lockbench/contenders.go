package lockbench

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/concurrent/concurrent/monitorcore"
)

// The lock types, by the names that the loops give them.
type (
	boxedLock     = sync.Locker
	mutexLock     = *sync.Mutex
	monitorLock   = *monitorcore.Monitor
	classLock     = *monitorcore.ClassMonitor
	reentrantLock = *monitorcore.ReentrantLock
	channelLock   chan struct{}
	semaphoreLock struct{ *semaphore.Weighted }
)

func (l channelLock) Lock()   { l <- struct{}{} }
func (l channelLock) Unlock() { <-l }

// LockContext tries without the context first, since that spares a full select.
func (l channelLock) LockContext(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	default:
	}
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l semaphoreLock) Lock()                                 { _ = l.LockContext(context.Background()) }
func (l semaphoreLock) LockContext(ctx context.Context) error { return l.Acquire(ctx, 1) }
func (l semaphoreLock) Unlock()                               { l.Release(1) }

// A driver runs the timed loops on one lock.
type driver interface {
	sync.Locker
	// cycle locks, counts and unlocks.
	cycle(times int, count *int)
	// contend takes part in the contest until it is over.
	contend(c *contest) (acquired int)
}

const baseline = "mutex"

var (
	modes      = map[string]monitorcore.Mode{"lightweight": monitorcore.ModeLightweight, "legacy": monitorcore.ModeLegacy, "inflated": monitorcore.ModeMonitor, "biased": monitorcore.ModeBiased}
	ours       = []string{"monitor", "barging", "fair", "lightweight", "legacy", "inflated", "biased"}
	contenders = slices.Concat(ours, []string{baseline, "channel", "semaphore"})
)

// newLock returns a new lock, and a driver that calls it directly.
func newLock(name string) (sync.Locker, driver) {
	switch name {
	case "monitor":
		l := new(monitorcore.Monitor)
		return l, monitorLoops{l}
	case "barging":
		l := new(monitorcore.ReentrantLock)
		return l, reentrantLoops{l}
	case "fair":
		l := monitorcore.NewFairLock()
		return l, reentrantLoops{l}
	case baseline:
		l := new(sync.Mutex)
		return l, mutexLoops{l}
	case "channel":
		l := make(channelLock, 1)
		return l, channelLoops{l}
	case "semaphore":
		l := semaphoreLock{semaphore.NewWeighted(1)}
		return l, semaphoreLoops{l}
	default:
		// A new class, so that no round inherits another's revocations.
		l := monitorcore.NewClass(modes[name]).NewMonitor()
		return l, classLoops{l}
	}
}

func newDriver(name string, boxed bool) driver {
	lock, direct := newLock(name)
	if boxed {
		return boxedLoops{lock}
	}
	return direct
}

type cancellable interface {
	LockContext(context.Context) error
	Unlock()
}

// withContext locks with a context that could be cancelled, and is not.
type withContext struct {
	cancellable
	ctx context.Context
}

func (l *withContext) Lock() {
	if err := l.LockContext(l.ctx); err != nil {
		panic(err)
	}
}
