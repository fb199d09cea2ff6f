package loads

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// Loader is a user's loader.
type Loader interface {
	// Load sets the value of an entry, and leaves its key alone.
	Load(ctx context.Context, entry unsafe.Pointer) error
}

// Map is the map that a load is for.
type Map interface {
	// EndLoad stores l's value, if the map is to keep it, and ends l.
	EndLoad(l *Load, err error)
}

// background is what a load needs to run on a goroutine of its own, in one allocation.
type background struct {
	load    *Load
	holder  *seam.Uint64
	loader  Loader
	of      Map
	context loaderContext
	queue   queue // unless the load has one already
}

// Go runs l on a new goroutine, and waits as its first caller until it ends or ctx
// does. If f panics or calls Goexit meanwhile, so does Go.
func (l *Load) Go(ctx context.Context, f Loader, m Map) Result {
	b := &background{load: l, loader: f, of: m, context: loaderContext{values: ctx}}
	w := newWaiter(seam.CurrentBubble())
	l.table.lock(l.shard)
	if l.queue == nil {
		l.setQueue(&b.queue)
	}
	q := l.queue
	l.bubble, q.first, q.context, b.holder = w.bubble, w, &b.context, &q.holder
	q.add(w, fallibleCaller, w.bubble != seam.NoBubble)
	seam.Publish(&q.holder, 0)
	l.shard.mu.Unlock()

	// The wait comes first, so it is the loader that closes any cycle through it.
	w.wait.Done = ctx.Done()
	w.wait.BeginUnchecked()
	seam.Go(b.run)
	w.park(ctx)
	w.wait.End()

	result, abort := w.result, w.abort
	w.recycle()
	if abort != nil {
		abort.repeat()
	}
	return result
}

func (b *background) run() {
	returned := false
	defer func() {
		if !returned {
			b.load.abandon(&abort{recover(), debug.Stack()})
		}
		b.context.cancel() // for whatever the loader has left waiting on it
	}()
	seam.PublishOwner(b.holder, uint64(seam.GoID()))
	b.of.EndLoad(b.load, b.loader.Load(&b.context, b.load.Entry))
	returned = true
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
