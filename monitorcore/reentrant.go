package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/aqs"
	"github.com/concurrent/concurrent/internal/seam"
)

// ReentrantLock is a reentrant lock with any number of conditions, like
// Java's. The zero value is an unlocked, barging lock: a newcomer may overtake
// the queue, but only for some milliseconds. It belongs to the
// goroutine that locked it, and must not be copied after first use.
type ReentrantLock struct {
	exclusive exclusive
	fair      bool
}

// NewFairLock returns a lock that is granted in order of arrival. Under
// contention it is much slower than a barging one.
func NewFairLock() *ReentrantLock { return &ReentrantLock{fair: true} }

// Lock takes the lock, waiting if another goroutine holds it. The holder may
// lock again, and must then unlock as many times.
func (l *ReentrantLock) Lock() {
	fastOr(l, seam.GoID, (*ReentrantLock).lockFast, (*ReentrantLock).lockSlow)
}

func (l *ReentrantLock) lockFast(id int64) bool {
	if !surelyHolds(&l.exclusive.sync.State, id) {
		return claimAt(&l.exclusive.sync.State, 0, id)
	}
	l.exclusive.reentries++
	return true
}

func (l *ReentrantLock) lockSlow(id int64) {
	_ = l.lock(context.Background(), id) // the context never ends
}

// LockContext is Lock, but returns ctx.Err() without the lock if ctx ends
// first or has already ended. A context that ends while the caller is queued
// wins over any later unlock.
func (l *ReentrantLock) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return l.lock(ctx, seam.GoID())
}

// TryLock takes the lock if it can without waiting, and reports whether it
// did. It does not overtake the queue of a fair lock.
func (l *ReentrantLock) TryLock() bool { return l.tryLock(seam.GoID()) }

func (l *ReentrantLock) tryLock(id int64) bool {
	return l.exclusive.reenter(id) || l.exclusive.tryAcquire(id, aqs.Barred)
}

func (l *ReentrantLock) lock(ctx context.Context, id int64) error {
	if l.tryLock(id) {
		return nil
	}
	return l.exclusive.sync.Acquire(ctx, (*reentrantRules)(l), aqs.Exclusive, id)
}

// Unlock undoes one Lock. It panics with [ErrNotOwner] unless the calling
// goroutine holds the lock.
func (l *ReentrantLock) Unlock() { l.exclusive.unlock() }

// Do runs f with the lock held, and unlocks even if f panics or calls
// runtime.Goexit.
func (l *ReentrantLock) Do(f func()) {
	l.Lock()
	defer l.Unlock()
	f()
}

// HoldCount returns how many times the calling goroutine holds the lock.
func (l *ReentrantLock) HoldCount() int {
	if !l.exclusive.heldBy(seam.GoID()) {
		return 0
	}
	return int(l.exclusive.reentries + 1)
}

// QueueLength returns how many goroutines are queued for the lock.
func (l *ReentrantLock) QueueLength() int { return l.exclusive.sync.QueueLength() }

// NewCondition returns a new condition of the lock.
func (l *ReentrantLock) NewCondition() *Condition { return &Condition{lock: l} }

// reentrantRules keeps the synchronizer's hooks out of the lock's public methods.
type reentrantRules ReentrantLock

func (r *reentrantRules) TryAcquire(_ aqs.Mode, id int64, barred uint64) bool {
	return r.exclusive.tryAcquire(id, barred)
}

func (r *reentrantRules) Undo(_ aqs.Mode, id int64) { r.exclusive.release(id) }

func (r *reentrantRules) Fair() bool { return r.fair }
