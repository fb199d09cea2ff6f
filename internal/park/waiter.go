package park

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
)

// Waiter stands for one goroutine during one wait. Others touch it only while
// it is on a [List], under the mutex that guards that list, so it can be reused
// once it has left.
type Waiter struct {
	// Goroutine is the id of the goroutine that waits.
	Goroutine int64
	// Shared says that it wants to hold the lock together with others.
	Shared bool
	// Below links a stack that the waiter may be on before it is on a list.
	Below *Waiter

	parker     seam.Parker
	durable    bool          // it began as a wait for a signal
	clocked    bool          // since is set
	since      time.Duration // when it began to wait for the lock
	wakeUps    int           // since then
	uses       uint64        // tells one wait from the next
	prev, next *Waiter
	list       *List // the list that it is on, if any
}

// idleWaiters saves an allocation that costs as much as the sleep itself.
var idleWaiters seam.Pool[Waiter]

// ForLock returns a waiter for a goroutine that is about to queue for a lock.
func ForLock(goroutine int64, shared bool) *Waiter {
	w := newWaiter(goroutine, shared, false)
	w.StartClock()
	return w
}

// ForSignal returns a waiter for a goroutine that is about to wait for a signal,
// and then for the lock. Its sleep lets the clock of testing/synctest run.
func ForSignal(goroutine int64) *Waiter { return newWaiter(goroutine, false, true) }

func newWaiter(goroutine int64, shared, durable bool) *Waiter {
	w := idleWaiters.Get()
	w.Goroutine, w.Shared, w.durable, w.clocked, w.wakeUps = goroutine, shared, durable, false, 0
	w.uses++
	w.parker.Reset()
	return w
}

// Recycle ends the use of a waiter that is on no list.
func (w *Waiter) Recycle() { idleWaiters.Put(w) }

// Park sleeps until the waiter is woken, or reports false once done is closed.
// s is the spinner of the lock that it waits for.
func (w *Waiter) Park(s *Spinner, done <-chan struct{}) bool {
	pathPark.Hit()
	countsOf(w.Goroutine).parks.Add(1)
	if !w.parker.Park(w.durable, done) {
		pathCancel.Hit()
		return false
	}
	s.SuccessorRuns()
	return true
}
