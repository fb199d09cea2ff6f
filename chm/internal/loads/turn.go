package loads

import (
	"context"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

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

// JoinRunning is a short cut to Join, which needs no bin locked: a load that is in
// the table and running has yet to take effect, or still holds the bin. It compares
// keys under a shard's lock, so that must run no user code.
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
