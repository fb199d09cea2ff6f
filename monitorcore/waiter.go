package monitorcore

import "github.com/concurrent/concurrent/internal/seam"

// waiter stands for one goroutine during one wait. It is never reused, so a
// late wake-up reaches nobody else.
type waiter struct {
	parker     seam.Parker
	goroutine  int64
	prev, next *waiter     // next also links the contention stack
	list       *waiterList // the list that it is on, if any
}

func newWaiter(durable bool) *waiter {
	w := &waiter{goroutine: seam.GoID()}
	w.parker.Init(durable)
	return w
}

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

func (l *waiterList) appendTo(waiters []*waiter) []*waiter {
	for w := l.first; w != nil; w = w.next {
		waiters = append(waiters, w)
	}
	return waiters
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
