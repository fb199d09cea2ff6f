package monitor

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
)

// waiter stands for one goroutine during one wait. Others touch it only under
// its monitor's mu while it is on a list, so it can be reused once it has left.
type waiter struct {
	parker     seam.Parker
	goroutine  int64
	uses       uint64        // tells one wait from the next
	durable    bool          // it began as a wait for a signal
	clocked    bool          // since is set
	since      time.Duration // when it began to wait for the lock
	prev, next *waiter       // next also links the contention stack
	list       *waiterList   // the list that it is on, if any
}

// idleWaiters saves an allocation that costs as much as the sleep itself.
var idleWaiters seam.Pool[waiter]

func newWaiter(durable bool) *waiter {
	w := idleWaiters.Get()
	w.goroutine, w.durable, w.clocked = seam.GoID(), durable, false
	w.uses++
	w.parker.Reset()
	return w
}

func (w *waiter) startClock() { w.since, w.clocked = seam.Now(), true }

// waiterList is a queue that a waiter can leave from any place.
type waiterList struct {
	first, last *waiter
}

// insertAfter puts w behind prev, or first if prev is nil.
func (l *waiterList) insertAfter(prev, w *waiter) {
	w.prev, w.list = prev, l
	if prev == nil {
		w.next, l.first = l.first, w
	} else {
		w.next, prev.next = prev.next, w
	}
	if w.next == nil {
		l.last = w
	} else {
		w.next.prev = w
	}
}

func (l *waiterList) remove(w *waiter) {
	if w.prev == nil {
		l.first = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		l.last = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next, w.list = nil, nil, nil
}
