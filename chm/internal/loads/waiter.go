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
