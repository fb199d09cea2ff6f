// Package aqs is a queued synchronizer, in the manner of Java's
// AbstractQueuedSynchronizer: a state word, and a first-in first-out queue that
// belongs to the lock. A lock gives the state its meaning, through [Rules]. The
// synchronizer does the waiting, in exclusive or shared mode, and on conditions.
//
// Unlike a monitor it needs no side table, and its waiters leave the state word
// alone. In return it is three words and not one, and keeps its queue once it
// has been contended. Package park defines successor, newcomer and starvation
// mode.
package aqs

import (
	"context"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// Barred is the one bit of the state that belongs to the synchronizer. It turns
// newcomers away: in starvation mode, and while a fair lock has a queue. A lock
// changes the state only by read-modify-write, and so never erases it.
const Barred uint64 = 1 << 62

// Mode is how a goroutine wants to hold a lock.
type Mode bool

// The modes.
const (
	Exclusive Mode = false
	Shared    Mode = true
)

func (m Mode) conflicts() park.Conflicts {
	if m == Shared {
		return park.Seldom
	}
	return park.Always
}

// Rules are a lock's part of the work.
type Rules interface {
	// TryAcquire takes the lock for the calling goroutine, whose id is given, or
	// reports false at once. It fails if the state has a bit of barred, which is
	// [Barred] for a newcomer and 0 for the successor.
	TryAcquire(mode Mode, id int64, barred uint64) bool
	// Undo gives back what a TryAcquire took.
	Undo(mode Mode, id int64)
	// Fair reports whether newcomers must never overtake the queue.
	Fair() bool
}

// Synchronizer is the state and the queue of one lock. The zero value is ready
// to use, always with the same [Rules].
//
// A waiter stays in the queue until it has the lock or gives up. Only the
// successor tries for the lock, and only it is woken:
//
//	successor:  set wake, try for the lock, park
//	releaser:   free the lock, then load wake
//
// So the try succeeds, or the releaser sees the flag. A successor that leaves
// hands that duty on; see leave.
type Synchronizer struct {
	// State is the lock's to use, but for [Barred].
	State seam.Uint64
	wake  seam.Bool
	queue seam.Pointer[queue] // nil until somebody has had to wait
}

// Release subtracts from the state, and wakes the successor if need be.
func (s *Synchronizer) Release(held uint64) { s.releaseOr(held, (*Synchronizer).WakeSuccessor) }

// releaseOr takes its slow path as a parameter, which lets Release inline.
func (s *Synchronizer) releaseOr(held uint64, wake func(*Synchronizer)) {
	if s.State.Add(-held); s.wake.Load() {
		wake(s)
	}
}

// Awaited reports whether the successor has asked to be woken. A lock that is
// freed by something other than [Synchronizer.Release] must ask afterwards.
func (s *Synchronizer) Awaited() bool { return s.wake.Load() }

// WakeSuccessor lets the successor try again, if it has asked to.
func (s *Synchronizer) WakeSuccessor() {
	// Clear the flag, then look at the queue. Whoever relied on the flag was
	// queued before this, so is found.
	if !s.wake.Swap(false) {
		return
	}
	q := s.queue.Load()
	q.mu.Lock()
	pending := q.offer()
	q.mu.Unlock()
	pending.Wake()
}

// Acquire is for a newcomer whose own try has failed. It spins and then parks,
// until it has the lock or ctx ends.
func (s *Synchronizer) Acquire(ctx context.Context, rules Rules, mode Mode, id int64) error {
	q := s.queueFor(rules)
	try := func() bool { return rules.TryAcquire(mode, id, Barred) }
	if !q.fair && s.State.Load()&Barred == 0 && q.spinner.AsNewcomer(mode.conflicts(), try) {
		return nil
	}
	self := park.ForLock(id, bool(mode))
	acquired := q.compete(self, ctx.Done(), q.enqueue(self))
	// Look at the context after taking the lock. A look before it could miss a
	// cancellation that came ahead of the unlock.
	err := ctx.Err()
	if acquired && err != nil {
		pathCancelBeatsUnlock.Hit()
		rules.Undo(mode, id)
	}
	return err
}

// QueueLength returns how many goroutines are queued for the lock.
func (s *Synchronizer) QueueLength() int {
	q := s.queue.Load()
	return q.lengthOf(func() int { return q.waiters.Len() })
}

// askToWake sets the wake flag. If it is set already, whoever clears it will
// then wake the successor.
func (s *Synchronizer) askToWake() {
	if !s.wake.Load() {
		s.wake.Store(true)
	}
}

func (s *Synchronizer) queueFor(rules Rules) *queue {
	if s.queue.Load() == nil {
		// Register first, so that a dump finds whoever uses the queue. The
		// collector takes the loser of this race out of the register.
		q := &queue{owner: s, rules: rules, fair: rules.Fair()}
		register(q)
		s.queue.CompareAndSwap(nil, q)
	}
	return s.queue.Load()
}
