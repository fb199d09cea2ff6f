package engine

import (
	"context"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/waits"
)

// aBin is the subject of a wait for a bin. It cannot name a key, as the waiter's
// may be on its stack.
type aBin struct{}

func (aBin) String() string { return "a map bin" }

var idleWaits seam.Pool[waits.Wait]

// await locks h, which was busy a moment ago. Every wait for a bin is here. It
// fails only if the cursor has a context and that ends, and panics if the wait
// would close a cycle.
func (c *Cursor) await(h *bin.Head) (locked bool) {
	if h.Lock().Spin() {
		return true
	}
	ctx := c.ctx
	if ctx == nil {
		ctx = context.Background()
	}
	w := idleWaits.Get()
	*w = waits.Wait{Holder: h.Owner(), Subject: aBin{}, Done: ctx.Done()}
	if w.Done != nil {
		w.Bubble = seam.CurrentBubble()
	}
	w.Begin().Refuse()
	if w.Bubble != seam.NoBubble {
		locked = pollInBubble(ctx, h, w.Bubble)
	} else {
		locked = h.Lock().Enter(ctx) == nil
	}
	w.End()
	*w = waits.Wait{}
	idleWaits.Put(w)
	return locked
}

// pollInBubble stands in for a sleep that ctx can end. That would be on a channel
// of the synctest bubble, and any goroutine that shares the map might have to wake
// it. The bubble's clock runs only if the holder is a callback in the same bubble,
// which then wakes it. A timer would not do: any wait on a mutex stops the clock.
func pollInBubble(ctx context.Context, h *bin.Head, bubble seam.Bubble) (locked bool) {
	for outsider := uint64(0); ctx.Err() == nil; {
		if h.Lock().TryLock() {
			return true
		}
		if owner := h.Owner().Load(); owner == 0 || owner == outsider {
			seam.Yield()
		} else if !seam.SleepWhileOwned(h.Owner(), owner, bubble, ctx.Done()) {
			outsider = owner
		}
	}
	return false
}
