package loads

import (
	"github.com/concurrent/concurrent/internal/seam"
)

// queue holds the goroutines that wait for one key. It passes from a load that
// fails to the heir's.
type queue struct {
	shard *shard
	load  *Load
	// holder is the goroutine that they all wait for: the loader's, or else the
	// first of turns.
	holder seam.Uint64

	fallible   list // callers that can return an error
	infallible list // callers that cannot
	writers    list
	turns      list // these are awake

	// These serve a loader on a goroutine of its own. Callers are numbered as they
	// arrive. Once the first has left, only those below cutoff keep the loader going.
	first           *waiter
	context         *loaderContext
	arrived, cutoff uint64
	interested      int
	cancelled       bool

	// While a load runs, its own goroutine wakes everyone. Afterwards they wake each
	// other, which sleepers in a synctest bubble allow only if all share it.
	bubble seam.Bubble // the first waiter's
	mixed  bool        // not all are in bubble, or one has waited for a load outside it
}

func (l *Load) ensureQueue() *queue {
	if l.queue == nil {
		l.setQueue(new(queue))
		seam.InitUint64(&l.queue.holder, uint64(l.goroutine))
	}
	return l.queue
}

func (l *Load) setQueue(q *queue) {
	q.shard, q.load, q.bubble = l.shard, l.share(), seam.UnknownBubble
	l.queue = q
}

// add puts w to wait in q. Inside is whether the load that is
// running, if any, is in w's bubble.
func (q *queue) add(w *waiter, r role, inside bool) {
	if q.arrived == 0 && q.load.running {
		q.bubble = w.bubble
	}
	if !q.load.running {
		inside = !q.mixed && w.bubble.Same(q.bubble)
	}
	q.mixed = q.mixed || w.bubble != q.bubble || w.bubble != seam.NoBubble && !inside
	w.shard, w.queue, w.number, w.role, w.durable = q.shard, q, q.arrived, r, inside
	w.wait.Holder, w.wait.Subject = &q.holder, q.load
	q.arrived++
	switch r {
	case fallibleCaller:
		q.fallible.push(w)
	case infallibleCaller:
		q.infallible.push(w)
	default:
		q.writers.push(w)
	}
}

// leave takes out a waiter that gives up. It returns the loader's context if the
// loader is now of no use to those that it was begun for.
func (q *queue) leave(w *waiter) (toCancel *loaderContext) {
	w.list.remove(w)
	switch {
	case w == q.first:
		pathFirstLeft.Hit()
		q.first, q.cutoff, q.interested = nil, q.arrived, q.fallible.len+q.infallible.len
	case w.role.isCaller() && w.number < q.cutoff:
		q.interested--
	default:
		return nil
	}
	if q.interested > 0 {
		return nil
	}
	pathCancelled.Hit()
	q.cancelled = true
	return q.context
}

// finish gives the callers the load's result, if it is theirs, and lets the others
// take turns.
func (q *queue) finish(err error, woken *Woken) {
	result := Result{Err: err}
	if err == nil {
		result.Entry = q.load.Entry
		pathSharedValue.Hit()
		woken.addAll(&q.fallible, result)
		woken.addAll(&q.infallible, result)
	} else if err != ErrAbandoned && !q.cancelled && !q.fallible.empty() { //nolint:errorlint // a user cannot wrap it
		pathSharedError.Hit()
		woken.addAll(&q.fallible, result)
	}
	q.first, q.context, q.cutoff = nil, nil, 0

	if !q.load.listed {
		q.dismissWriters(woken, nil)
		q.dismissCallers(woken)
		return
	}
	q.dismissWriters(woken, q)
	if q.mixed {
		q.dismissCallers(woken)
	}
	q.advance(woken)
}

// dismissCallers sends every caller back to look for the key again.
func (q *queue) dismissCallers(woken *Woken) {
	woken.addAll(&q.fallible, Result{})
	woken.addAll(&q.infallible, Result{})
}

// dismissWriters wakes the writers, with a turn in next if that is not nil. One
// that sleeps in another goroutine's bubble has to stay until the load ends.
func (q *queue) dismissWriters(woken *Woken, next *queue) {
	for w, after := q.writers.first, (*waiter)(nil); w != nil; w = after {
		if after = w.next; q.load.running && !w.wakeable() {
			continue
		}
		woken.add(w, Result{})
		if next != nil && w.role == writer {
			pathWriterTurn.Hit()
			next.giveTurn(w)
		}
	}
}

// moveWriters wakes the writers with turns at vacant, which has just been listed.
func (q *queue) moveWriters(vacant *Load, woken *Woken) {
	next := vacant.ensureQueue()
	next.bubble, next.mixed = q.bubble, q.mixed
	q.dismissWriters(woken, next)
	next.advance(woken)
}

func (q *queue) giveTurn(w *waiter) {
	w.queue, w.hasTurn = q, true
	q.turns.push(w)
}

// advance follows any change to the turns of a vacant queue. When the last is
// over it wakes an heir or, with nobody left, frees the key.
func (q *queue) advance(woken *Woken) {
	if q.turns.empty() && q.mixed {
		q.dismissCallers(woken)
	}
	if heir := q.heir(); heir != nil && q.turns.empty() {
		woken.add(heir, Result{})
		q.giveTurn(heir)
	}
	if q.turns.empty() {
		q.shard.remove(q.load)
	} else {
		q.holder.Store(uint64(q.turns.first.goroutine))
	}
}

// heir chooses who loads next. Callers that cannot fail go in order. Of the others
// the newest has the most time left, and a load lasts only as long as its first
// caller and those who join meanwhile: with the oldest, a backend that is slower
// than the callers' patience might never be heard out.
func (q *queue) heir() *waiter {
	if !q.infallible.empty() {
		return q.infallible.first
	}
	return q.fallible.last
}

// list is a queue that a waiter can leave from any place.
type list struct {
	first, last *waiter
	len         int
}

func (l *list) empty() bool { return l.first == nil }

func (l *list) push(w *waiter) {
	if w.list, w.prev = l, l.last; l.empty() {
		l.first = w
	} else {
		l.last.next = w
	}
	l.last = w
	l.len++
}

func (l *list) remove(w *waiter) {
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
	w.list, w.prev, w.next = nil, nil, nil
	l.len--
}

// Woken is the waiters that a step has let go, to be woken with no lock held.
type Woken struct{ first, last *waiter }

func (k *Woken) add(w *waiter, result Result) {
	w.list.remove(w)
	w.result = result
	w.wait.Release()
	if k.first == nil {
		k.first = w
	} else {
		k.last.nextWoken = w
	}
	k.last = w
}

func (k *Woken) addAll(from *list, result Result) {
	for !from.empty() {
		k.add(from.first, result)
	}
}

// Wake wakes the waiters.
func (k Woken) Wake() {
	for w := k.first; w != nil; {
		next := w.nextWoken // w is its owner's again once woken
		w.wake()
		w = next
	}
}
