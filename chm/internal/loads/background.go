package loads

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/concurrent/concurrent/internal/seam"
)

// Go calls run on a new goroutine, and waits as the first caller of l until that
// ends or ctx does. run must end l, unless it panics or calls Goexit, and then so
// does Go.
func (l *Load) Go(ctx context.Context, run func(context.Context)) Result {
	loaderCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	w := newWaiter(l.shard, seam.CurrentBubble())
	l.shard.mu.Lock()
	q := l.ensureQueue()
	l.bubble, q.first, q.cancel = w.bubble, w, cancel
	q.holder.Store(0)
	q.add(&q.fallible, w, w.bubble != seam.NoBubble)
	l.shard.mu.Unlock()

	// The wait comes first, so it is the loader that closes any cycle through it.
	w.wait.Done = ctx.Done()
	w.wait.BeginUnchecked()
	seam.Go(func() {
		returned := false
		defer func() {
			if !returned {
				l.abandon(&abort{recover(), debug.Stack()})
			}
			seam.Cancel(cancel) // for whatever the loader has left waiting on it
		}()
		q.holder.Store(uint64(seam.GoID()))
		run(loaderCtx)
		returned = true
	})
	w.park(ctx)
	w.wait.End()

	result, abort := w.result, w.abort
	w.recycle()
	if abort != nil {
		abort.repeat()
	}
	return result
}

// abandon ends a load whose goroutine is dying, and tells the first caller.
func (l *Load) abandon(a *abort) {
	var woken Woken
	l.shard.mu.Lock()
	first := l.queue.first
	if !l.running {
		first = nil // the queue may be another load's by now
	} else {
		if first != nil {
			first.abort = a
			woken.add(first, Result{})
		}
		l.end(ErrAbandoned, &woken)
	}
	l.shard.mu.Unlock()
	if first == nil && a.value != nil {
		fmt.Fprintf(os.Stderr, "chm: panic in %v, whose caller has left: %v\n%s", l, a.value, a.stack)
	}
	woken.Wake()
}

// abort is how a loader's goroutine died.
type abort struct {
	value any // nil for Goexit
	stack []byte
}

// repeat does the same in the calling goroutine. A panic has the loader's value,
// and replaces one that has its stack: recover sees the value alone, and a crash
// prints both.
func (a *abort) repeat() {
	if a.value == nil {
		runtime.Goexit()
	}
	defer panic(a.value)
	panic("chm: a loader panicked on its own goroutine:\n" + string(a.stack))
}
