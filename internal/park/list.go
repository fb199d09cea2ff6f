package park

import (
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// List is a queue that a waiter can leave from any place. Its user guards it
// with a mutex. The zero value is empty.
type List struct {
	first, last *Waiter
	length      int
	signalled   uint8 // counts the waiters that signals have appended
}

// First returns the oldest waiter, or nil.
func (l *List) First() *Waiter { return l.first }

// Len returns the number of waiters.
func (l *List) Len() int { return l.length }

// Has reports whether w is on the list.
func (l *List) Has(w *Waiter) bool { return w.list == l }

// Append puts w last.
func (l *List) Append(w *Waiter) { l.insertAfter(l.last, w) }

// AppendStack appends a stack of waiters, from its bottom to its top.
func (l *List) AppendStack(top *Waiter) {
	for last := l.last; top != nil; {
		l.insertAfter(last, top)
		top, top.Below = top.Below, nil
	}
}

// insertAfter puts w behind prev, or first if prev is nil.
func (l *List) insertAfter(prev, w *Waiter) {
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
	l.length++
}

// Remove takes w off the list.
func (l *List) Remove(w *Waiter) {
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
	l.length--
}

// OfferToFirst begins to wake the successor, if there is one. The caller finishes
// the job after unlocking the list. s is the spinner of the queue's lock.
func (l *List) OfferToFirst(s *Spinner) (pending seam.PendingWake) {
	if l.first != nil {
		s.successorWoken()
		pending = l.first.parker.Offer()
	}
	return pending
}

// Signal moves the oldest of those who wait for a signal, or all of them, to the
// end of a lock's queue, and returns how many it moved. It wakes nobody.
//
// One mutex guards both lists, and so decides between a signal and a
// cancellation: whichever takes the waiter off l has won.
func (l *List) Signal(queue *List, all bool) (moved int) {
	for w := l.first; w != nil && (all || moved == 0); w = l.first {
		pathSignal.Hit()
		l.Remove(w)
		if queue.signalled++; queue.first != nil && (testmode.Tiny || queue.signalled%clockEvery == 0) {
			w.StartClock()
		}
		queue.Append(w)
		moved++
	}
	return moved
}

// Withdraw moves a waiter whose context has ended to the end of the lock's
// queue, or reports false if a [List.Signal] has done that.
func (l *List) Withdraw(queue *List, w *Waiter) bool {
	if !l.Has(w) {
		pathSignalBeatsCancel.Hit()
		return false
	}
	pathCancelBeatsSignal.Hit()
	l.Remove(w)
	w.StartClock()
	queue.Append(w)
	return true
}

// Sighting identifies one wait of one goroutine.
type Sighting struct {
	Goroutine int64
	waiter    *Waiter
	use       uint64
}

// Sightings lists the waiters, oldest first.
func (l *List) Sightings() (seen []Sighting) {
	for w := l.first; w != nil; w = w.next {
		seen = append(seen, Sighting{w.Goroutine, w, w.uses})
	}
	return seen
}
