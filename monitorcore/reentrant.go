package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// ReentrantLock is a reentrant lock with any number of conditions, like
// Java's. The zero value is an unlocked, barging lock: a newcomer may overtake
// the queue, but only for some milliseconds. It belongs to the
// goroutine that locked it, and must not be copied after first use.
type ReentrantLock struct {
	word      seam.Uint64
	reentries int64 // guarded by the lock itself
	fair      bool
	// The lock carries its own monitor. It is in the side table while anyone
	// waits only so that Dump finds it.
	queue monitor.Monitor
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
	if !surelyHolds(&l.word, id) {
		return claimAt(&l.word, 0, id) // a fair lock with a queue is marked inflated
	}
	l.reentries++
	return true
}

func (l *ReentrantLock) lockSlow(id int64) {
	_ = l.lock(context.Background(), claimOf(id)) // the context never ends
}

// LockContext is Lock, but returns ctx.Err() without the lock if ctx ends
// first or has already ended.
func (l *ReentrantLock) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return l.lock(ctx, claimOf(seam.GoID()))
}

// TryLock takes the lock if it can without waiting, and reports whether it
// did. It does not overtake the queue of a fair lock.
func (l *ReentrantLock) TryLock() bool { return l.tryLock(claimOf(seam.GoID())) }

func (l *ReentrantLock) tryLock(claim uint64) bool {
	if holds(&l.word, claim) {
		l.reentries++
		return true
	}
	return (!l.fair || l.queue.Blocked() == 0) && monitor.TryClaim(&l.word, claim)
}

func (l *ReentrantLock) lock(ctx context.Context, claim uint64) error {
	if l.tryLock(claim) || !l.fair && monitor.SpinFor(&l.word, claim) {
		return nil
	}
	l.pin()
	defer l.queue.Unpin()
	return l.queue.Acquire(ctx, claim)
}

func (l *ReentrantLock) pin() {
	k := monitor.KindBarging
	if l.fair {
		k = monitor.KindFair
	}
	monitor.Inflate(&l.word, k, &l.queue)
}

// Unlock undoes one Lock. It panics with [ErrNotOwner] unless the calling
// goroutine holds the lock.
func (l *ReentrantLock) Unlock() {
	fastOr(l, seam.GoID, (*ReentrantLock).unlockFast, (*ReentrantLock).unlockSlow)
}

func (l *ReentrantLock) unlockFast(id int64) bool {
	if uint64(lowHalf(&l.word)) != uint64(id)<<1 {
		return false
	}
	l.unlock(monitor.MarkHeld | uint64(id)<<1)
	return true
}

func (l *ReentrantLock) unlockSlow(id int64) { l.unlock(mustHold(&l.word, id, "Unlock")) }

func (l *ReentrantLock) unlock(claim uint64) {
	if l.reentries > 0 {
		l.reentries--
	} else {
		monitor.Release(&l.word, claim)
	}
}

// Do runs f with the lock held, and unlocks even if f panics or calls
// runtime.Goexit.
func (l *ReentrantLock) Do(f func()) {
	l.Lock()
	defer l.Unlock()
	f()
}

// HoldCount returns how many times the calling goroutine holds the lock.
func (l *ReentrantLock) HoldCount() int {
	if !holds(&l.word, claimOf(seam.GoID())) {
		return 0
	}
	return int(l.reentries + 1)
}

// QueueLength returns how many goroutines are queued for the lock.
func (l *ReentrantLock) QueueLength() int { return l.queue.Blocked() }

// NewCondition returns a new condition of the lock.
func (l *ReentrantLock) NewCondition() *Condition { return &Condition{lock: l} }

// Condition is a queue of goroutines that wait for a signal. Make one with
// [ReentrantLock.NewCondition]. Except for WaitQueueLength, its methods panic
// with [ErrNotOwner] unless the calling goroutine holds that lock.
type Condition struct {
	lock    *ReentrantLock
	waitSet monitor.WaitSet
}

// Await gives up every level of the lock until another goroutine signals it,
// then takes them back. It never wakes without a signal, but others may take
// the lock first, so call it in a loop that checks the condition.
func (c *Condition) Await() { _ = c.AwaitContext(context.Background()) }

// AwaitContext is Await, but also ends with ctx. Either way it returns with
// the lock held as before. It returns nil if it was signalled and ctx.Err() if
// not, so a cancelled waiter never swallows a signal.
func (c *Condition) AwaitContext(ctx context.Context) error {
	claim := c.mustHold(seam.GoID(), "Await")
	if err := contextErr(ctx); err != nil {
		return err
	}
	l := c.lock
	l.pin()
	defer l.queue.Unpin()
	reentries := l.reentries
	l.reentries = 0
	err := l.queue.Await(ctx, &c.waitSet, claim, claim)
	l.reentries = reentries
	return err
}

// Signal queues the longest waiter, if any, for the lock. It runs after the
// caller unlocks.
func (c *Condition) Signal() {
	fastOr(c, seam.GoID, (*Condition).nobodyToSignal, (*Condition).signalOne)
}

// SignalAll is Signal for every waiter.
func (c *Condition) SignalAll() {
	fastOr(c, seam.GoID, (*Condition).nobodyToSignal, (*Condition).signalAll)
}

func (c *Condition) nobodyToSignal(id int64) bool {
	return c.lock != nil && surelyHolds(&c.lock.word, id) && c.waitSet.Len() == 0
}

func (c *Condition) signalOne(id int64) {
	c.mustHold(id, "Signal")
	c.lock.queue.Signal(&c.waitSet, false)
}

func (c *Condition) signalAll(id int64) {
	c.mustHold(id, "SignalAll")
	c.lock.queue.Signal(&c.waitSet, true)
}

// WaitQueueLength returns how many goroutines wait for a signal.
func (c *Condition) WaitQueueLength() int { return c.waitSet.Len() }

func (c *Condition) mustHold(id int64, operation string) (claim uint64) {
	if c.lock == nil {
		panic("monitorcore: a Condition must come from ReentrantLock.NewCondition")
	}
	return mustHold(&c.lock.word, id, operation)
}
