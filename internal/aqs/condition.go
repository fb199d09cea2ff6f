package aqs

import (
	"context"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// Condition is a queue of goroutines that wait for a signal. The zero value is
// ready to use, always with the same synchronizer.
type Condition struct {
	// mayHaveWaiters is false only if waiters is empty. The lock itself guards it.
	mayHaveWaiters bool

	waiters park.List // guarded by the queue's mu
	index   int       // its place in the queue's conditions
}

// Idle reports, to the holder of the lock, that a signal would surely do nothing.
func (c *Condition) Idle() bool { return !c.mayHaveWaiters }

// Await releases the lock, which the caller holds exclusively, by subtracting
// held from the state. It waits for a signal or the end of ctx, and in either
// case takes the lock again. It returns nil if and only if it consumed a signal.
func (s *Synchronizer) Await(ctx context.Context, rules Rules, c *Condition, id int64, held uint64) (err error) {
	// Join the condition, then release: a signaller needs the lock, so it finds us.
	q, self := s.queueFor(rules), park.ForSignal(id)
	q.mu.Lock()
	if c.waiters.Append(self); c.waiters.Len() == 1 {
		c.index, q.conditions = len(q.conditions), append(q.conditions, c)
	}
	c.mayHaveWaiters = true
	// This is Release, for a caller that has mu. The flag stays set for the next
	// in line, which saves clearing and setting it at each step down a queue.
	var pending seam.PendingWake
	if s.State.Add(-held); s.wake.Load() {
		pending = q.offer()
	}
	q.mu.Unlock()
	pending.Wake()

	t := woken
	if !self.Park(&q.spinner, ctx.Done()) {
		var withdrew bool
		if t, withdrew = q.withdraw(c, self); withdrew {
			err = ctx.Err()
		}
	}
	q.compete(self, nil, t)
	return err
}

// withdraw moves a waiter whose context has ended to the queue, unless a signal has.
func (q *queue) withdraw(c *Condition, w *park.Waiter) (t turn, withdrew bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if withdrew = c.waiters.Withdraw(&q.waiters, w); withdrew {
		q.movedFrom(c)
	}
	return q.turnOf(w), withdrew
}

// Signal moves the condition's oldest waiter, or all, to the lock's queue. It
// wakes nobody, since the caller holds the lock: its release does.
func (s *Synchronizer) Signal(c *Condition, all bool) {
	if c.Idle() {
		return
	}
	q := s.queue.Load()
	q.mu.Lock()
	if moved := c.waiters.Signal(&q.waiters, all); moved > 0 {
		q.movedFrom(c)
		if q.waiters.Len() == moved { // the new successor is asleep, so set the flag for it
			s.askToWake()
		}
	}
	c.mayHaveWaiters = c.waiters.Len() > 0
	q.mu.Unlock()
}

// movedFrom follows a move of waiters from c to the queue. The caller holds mu.
func (q *queue) movedFrom(c *Condition) {
	q.barIfFair()
	if c.waiters.Len() == 0 {
		end := len(q.conditions) - 1
		last := q.conditions[end]
		q.conditions[c.index], last.index = last, c.index
		q.conditions[end] = nil
		q.conditions = q.conditions[:end]
	}
}

// WaitQueueLength returns how many goroutines wait for a signal.
func (s *Synchronizer) WaitQueueLength(c *Condition) int {
	return s.queue.Load().lengthOf(c.waiters.Len)
}
