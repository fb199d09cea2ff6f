package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// Monitor is a reentrant lock with one wait set, like the monitor of a Java
// object. It is one word, and the zero value is unlocked. It belongs to the
// goroutine that locked it, and must not be copied after first use.
type Monitor struct{ word seam.Uint64 }

func (m *Monitor) reentries() uint16 { return quarter(&m.word) & reentryBits }

// Lock takes the lock, waiting if another goroutine holds it. The holder may
// lock again, and must then unlock as many times.
func (m *Monitor) Lock() { fastOr(m, seam.GoID, (*Monitor).lockFast, (*Monitor).lockSlow) }

// lockFast and unlockOr spell out surelyHolds, which would tip them over the
// inliner's budget.
func (m *Monitor) lockFast(id int64) bool {
	if uint64(lowHalf(&m.word)) != uint64(id)<<1 {
		return claimAt(&m.word, 0, id)
	}
	if quarter(&m.word) == maxReentries {
		return false
	}
	addQuarter(&m.word, 1)
	return true
}

func (m *Monitor) lockSlow(id int64) {
	if !claimAt(&m.word, monitor.MarkInflated, id) {
		_ = m.lock(context.Background(), id) // the context never ends
	}
}

// LockContext is Lock, but returns ctx.Err() without the lock if ctx ends
// first or has already ended. A context that ends while the caller is queued
// wins over any later unlock.
func (m *Monitor) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return m.lock(ctx, seam.GoID())
}

// TryLock takes the lock if it can without waiting, and reports whether it did.
func (m *Monitor) TryLock() bool { return m.tryLock(claimOf(seam.GoID())) }

func (m *Monitor) lock(ctx context.Context, id int64) error {
	claim := claimOf(id)
	if m.tryLock(claim) {
		return nil
	}
	return monitor.Acquire(ctx, &m.word, claim, owned, nil)
}

func (m *Monitor) tryLock(claim uint64) bool {
	switch {
	case !holds(&m.word, claim):
		return monitor.TryClaim(&m.word, claim)
	case m.reentries() < maxReentries:
		addQuarter(&m.word, 1)
	default:
		// Each of these levels keeps a pin until it is unlocked.
		pathDepthOverflow.Hit()
		monitor.Inflate(&m.word, owned, nil).Recursions.Add(1)
	}
	return true
}

// Unlock undoes one Lock. It panics with [ErrNotOwner] unless the calling
// goroutine holds the lock.
func (m *Monitor) Unlock() { fastOr(m, seam.GoID, (*Monitor).unlockFast, (*Monitor).unlockSlow) }

func (m *Monitor) unlockFast(id int64) bool { return m.unlockOr(uint64(id)<<1, monitor.Release) }

func (m *Monitor) unlockOr(owner uint64, release func(*seam.Uint64, uint64)) bool {
	switch reentries := quarter(&m.word); {
	case uint64(lowHalf(&m.word)) != owner || reentries == maxReentries:
		return false
	case reentries == 0:
		release(&m.word, monitor.MarkHeld|owner)
	default:
		addQuarter(&m.word, -1)
	}
	return true
}

func (m *Monitor) unlockSlow(id int64) {
	claim := mustHold(&m.word, id, "Unlock")
	reentries := m.reentries()
	if reentries == 0 {
		monitor.Release(&m.word, claim)
		return
	}
	if reentries == maxReentries {
		if inflated := monitor.Find(&m.word); inflated != nil && inflated.Recursions.Load() > 0 {
			inflated.Recursions.Add(-1)
			inflated.Unpin()
			return
		}
	}
	addQuarter(&m.word, -1)
}

// Do runs f with the lock held, and unlocks even if f panics or calls
// runtime.Goexit.
func (m *Monitor) Do(f func()) {
	m.Lock()
	defer m.Unlock()
	f()
}

// Wait gives up every level of the lock until another goroutine notifies it,
// then takes them back. It never wakes without a notification, but others may
// take the lock first, so call it in a loop that checks the condition. It
// panics with [ErrNotOwner] unless the calling goroutine holds the lock.
func (m *Monitor) Wait() { _ = m.WaitContext(context.Background()) }

// WaitContext is Wait, but also ends with ctx. Either way it returns with the
// lock held as before. It returns nil if it was notified and ctx.Err() if not,
// so a cancelled waiter never swallows a notification.
func (m *Monitor) WaitContext(ctx context.Context) error {
	claim := mustHold(&m.word, seam.GoID(), "Wait")
	claim += uint64(m.reentries()) << reentryShift
	if err := contextErr(ctx); err != nil {
		return err
	}
	return monitor.Wait(ctx, &m.word, nil, claim, claim)
}

// Notify queues the longest waiter, if any, for the lock. It runs after the
// caller unlocks. Notify panics with [ErrNotOwner] unless the calling
// goroutine holds the lock.
func (m *Monitor) Notify() { m.notify(false) }

// NotifyAll is Notify for every waiter.
func (m *Monitor) NotifyAll() { m.notify(true) }

func (m *Monitor) notify(all bool) { notify(&m.word, all) }

// IdentityHash returns a number, never zero, that stays the same for the life
// of the monitor. Two monitors may share one.
func (m *Monitor) IdentityHash() uint32 { return identityHash(&m.word) }

// Inspect describes the monitor. Any goroutine may call it.
func (m *Monitor) Inspect() Snapshot { return describe(m.word.Load(), monitor.Find(&m.word)) }
