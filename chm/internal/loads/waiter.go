package loads

import (
	"context"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/waits"
)

// Result is what a wait gives a caller. The zero value sends it back to look for
// the key again.
type Result struct {
	Entry unsafe.Pointer // the key and its value, never to be written
	Err   error
}

// role is why a goroutine waits.
type role uint8

const (
	fallibleCaller role = iota // it can return an error
	infallibleCaller
	writer
	sweep
)

func callerRole(fallible bool) role {
	if fallible {
		return fallibleCaller
	}
	return infallibleCaller
}

func (r role) isCaller() bool { return r < writer }

// waiter stands for one goroutine during one wait, and the turn that may follow.
type waiter struct {
	permit seam.Permit
	wait   waits.Wait
	waiterState
}

type waiterState struct {
	goroutine int64
	shard     *shard // guards the rest until the waiter is woken
	queue     *queue
	number    uint64 // in the order of arrival
	bubble    seam.Bubble
	parker    *bubbleParker // in place of permit, in a bubble
	role      role
	durable   bool // its sleep lets its bubble's clock run
	hasTurn   bool
	// interruptible is set if another goroutine may yet call interrupt.
	interruptible bool
	result        Result
	abort         *abort // for a first caller whose loader did not return

	list                  *list
	prev, next, nextWoken *waiter
}

// bubbleParker adds the order from waker to sleeper that the race detector does
// not see in a durable sleep.
type bubbleParker struct {
	seam.Parker
	woken seam.Bool
}

var idleWaiters seam.Pool[waiter]

func newWaiter(bubble seam.Bubble) *waiter {
	w := idleWaiters.Get()
	if bubble == seam.NoBubble {
		w.permit.Reset()
	} else {
		w.parker = new(bubbleParker)
		w.parker.Reset()
	}
	w.goroutine, w.bubble, w.wait.Bubble = seam.GoID(), bubble, bubble
	return w
}

func (w *waiter) recycle() {
	if !w.interruptible {
		w.wait, w.waiterState = waits.Wait{}, waiterState{}
		idleWaiters.Put(w)
	}
}

// Turn is one goroutine's place among those who wait for a key. It has a waiter
// from Join or Await until Sleep returns, and after that if it was woken with the
// turn. Its owner must then Begin a load or Pass, even if it panics.
type Turn struct{ waiter *waiter }

// Join queues the calling goroutine as a caller of l, which may be nil, and must
// be followed by Sleep. It returns false if the goroutine should Begin a load
// instead. The key's bin must be locked.
func (t *Turn) Join(l *Load, fallible bool) bool {
	if t.waiter != nil && t.waiter.queue.load == l {
		return false
	}
	t.Pass()
	return l != nil && t.enqueue(l, callerRole(fallible))
}

// JoinRunning is a short cut to Join, with no bin locked.
// That is as good: a load that is in the table and running has yet to take effect,
// or still holds the bin. It compares keys under a lock, so they must run no user code.
func (t *Turn) JoinRunning(table *Table, hash uint64, key unsafe.Pointer, fallible bool) bool {
	if t.waiter != nil || seam.CurrentBubble() != seam.NoBubble {
		return false
	}
	w := newWaiter(seam.NoBubble)
	joined := table.withHash(hash, func(l *Load) bool {
		if l.running && l.entries.HasKey(l.Entry, key) {
			l.ensureQueue().add(w, callerRole(fallible), false)
			t.waiter = w
		}
		return t.waiter != nil
	})
	if !joined {
		w.recycle()
	}
	return joined
}

// Await queues the calling goroutine as a writer, and must be followed by SleepIf.
// It returns false if l is not running.
func (t *Turn) Await(l *Load) bool { return t.enqueue(l, writer) }

// AwaitIfSafe is Await for a sweep. It takes no turn, and in a cycle it is woken
// instead of anyone panicking.
func (t *Turn) AwaitIfSafe(l *Load) bool { return t.enqueue(l, sweep) }

func (t *Turn) enqueue(l *Load, r role) bool {
	w := newWaiter(seam.CurrentBubble())
	if r == sweep {
		w.wait.GiveWay = w.interrupt
	}
	inside := w.bubble != seam.NoBubble && w.bubble.Same(l.findBubble())
	l.shard.mu.Lock()
	queued := l.listed && (l.running || r.isCaller())
	if queued {
		t.waiter = w
		l.ensureQueue().add(w, r, inside)
	}
	l.shard.mu.Unlock()
	if !queued {
		w.recycle()
	}
	return queued
}

// findBubble returns the bubble in which l runs.
func (l *Load) findBubble() seam.Bubble {
	l.shard.mu.Lock()
	bubble, running := l.bubble, l.running
	l.shard.mu.Unlock()
	if running && bubble == seam.UnknownBubble {
		bubble = seam.BubbleOf(l.goroutine)
		l.shard.mu.Lock()
		l.bubble = bubble
		l.shard.mu.Unlock()
	}
	return bubble
}

// Sleep waits, with no bin locked, until the goroutine is woken or ctx, which may
// be nil, ends. It panics if that would close a cycle.
func (t *Turn) Sleep(ctx context.Context) Result {
	w := t.waiter
	if ctx != nil {
		w.wait.Done = ctx.Done()
	}
	if cycle := w.wait.Begin(); cycle == nil {
		w.park(ctx)
		w.wait.End()
	} else if w.leave() {
		t.settle()
		cycle.Refuse()
	}
	return t.settle()
}

// SleepIf is Sleep for a writer, or else gives up the wait.
func (t *Turn) SleepIf(wanted bool) {
	if wanted {
		t.Sleep(nil) //nolint:staticcheck // a writer has no context
		return
	}
	t.waiter.leave()
	t.settle()
}

// settle keeps the waiter only if it has a turn.
func (t *Turn) settle() Result {
	w := t.waiter
	result := w.result
	if !w.hasTurn {
		t.waiter = nil
		w.recycle()
	}
	return result
}

// Pass ends the goroutine's turn, if it has one.
func (t *Turn) Pass() {
	if t.waiter != nil {
		t.pass(false)
	}
}

// Abandon is Pass for a goroutine that may have failed to lock the key's bin. The
// callers were counted as waiting for it, and now wait for another that may be
// asleep, so they must look for a cycle again.
func (t *Turn) Abandon() {
	if t.waiter != nil {
		t.pass(true)
	}
}

func (t *Turn) pass(abandoned bool) {
	var woken Woken
	w := t.waiter
	q := w.queue
	q.shard.mu.Lock()
	q.turns.remove(w)
	if abandoned && !q.turns.empty() {
		q.dismissCallers(&woken)
	}
	q.advance(&woken)
	q.shard.mu.Unlock()
	woken.Wake()
	t.waiter = nil
	w.recycle()
}

// park returns once w has been woken, or has left because ctx ended.
func (w *waiter) park(ctx context.Context) {
	done := w.wait.Done
	if done != nil && w.bubble != seam.NoBubble && !w.durable {
		// A sleep that done can end is on a channel of this bubble, which the
		// waker, being outside, may not touch.
		stop := context.AfterFunc(ctx, func() { w.interrupt() })
		w.sleep(false, nil)
		w.interruptible = !stop()
		return
	}
	if !w.sleep(w.durable, done) && w.leave() {
		w.result.Err = ctx.Err()
	}
}

func (w *waiter) sleep(durable bool, done <-chan struct{}) (woken bool) {
	if w.parker != nil {
		return w.parker.Park(durable, done) && w.parker.woken.Load()
	}
	return w.permit.Take(done)
}

func (w *waiter) wake() {
	if p := w.parker; p != nil {
		p.woken.Store(true)
		p.Offer().Wake()
	} else {
		w.permit.Give()
	}
}

// leave takes w out of its queue, and reports whether it was still there. If not,
// a wake-up is on its way, and leave takes it.
func (w *waiter) leave() bool {
	left := w.withdraw()
	if !left {
		pathWokenLeaving.Hit()
		w.sleep(false, nil)
	}
	return left
}

// interrupt ends w's wait from another goroutine, and reports whether it is over.
func (w *waiter) interrupt() bool {
	if !w.wakeable() {
		return false
	}
	if w.withdraw() {
		w.wake()
	}
	return true
}

func (w *waiter) withdraw() bool {
	var toCancel *loaderContext
	w.shard.mu.Lock()
	waiting := w.list != nil && !w.hasTurn
	if waiting {
		toCancel = w.queue.leave(w)
	}
	w.shard.mu.Unlock()
	if toCancel != nil {
		toCancel.cancel()
	}
	return waiting
}

// wakeable reports whether the calling goroutine may wake w.
func (w *waiter) wakeable() bool { return !w.durable || w.bubble == seam.CurrentBubble() }
