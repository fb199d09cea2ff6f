package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/aqs"
	"github.com/concurrent/concurrent/internal/seam"
)

// Condition is a queue of goroutines that wait for a signal. Make one with
// [ReentrantLock.NewCondition]. Except for WaitQueueLength, its methods panic
// with [ErrNotOwner] unless the calling goroutine holds that lock.
type Condition struct {
	lock    *ReentrantLock
	waiters aqs.Condition
}

// Await gives up every level of the lock until another goroutine signals it,
// then takes them back. It never wakes without a signal, but others may take
// the lock first, so call it in a loop that checks the condition.
func (c *Condition) Await() { _ = c.AwaitContext(context.Background()) }

// AwaitContext is Await, but also ends with ctx. Either way it returns with
// the lock held as before. It returns nil if it was signalled and ctx.Err() if
// not, so a cancelled waiter never swallows a signal.
func (c *Condition) AwaitContext(ctx context.Context) error {
	id := seam.GoID()
	e := c.mustHold(id, "Await")
	if err := contextErr(ctx); err != nil {
		return err
	}
	reentries := e.reentries
	e.reentries = 0
	err := e.sync.Await(ctx, (*reentrantRules)(c.lock), &c.waiters, id, claimOf(id))
	e.reentries = reentries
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
	return c.lock != nil && surelyHolds(&c.lock.exclusive.sync.State, id) && c.waiters.Idle()
}

func (c *Condition) signalOne(id int64) {
	c.mustHold(id, "Signal").sync.Signal(&c.waiters, false)
}

func (c *Condition) signalAll(id int64) {
	c.mustHold(id, "SignalAll").sync.Signal(&c.waiters, true)
}

// WaitQueueLength returns how many goroutines wait for a signal.
func (c *Condition) WaitQueueLength() int {
	if c.lock == nil {
		return 0
	}
	return c.lock.exclusive.sync.WaitQueueLength(&c.waiters)
}

func (c *Condition) mustHold(id int64, operation string) *exclusive {
	if c.lock == nil {
		panic("monitorcore: a Condition must come from ReentrantLock.NewCondition")
	}
	mustHold(&c.lock.exclusive.sync.State, id, operation)
	return &c.lock.exclusive
}
