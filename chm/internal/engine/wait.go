package engine

import (
	"context"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/internal/seam"
)

// await locks h, which was busy a moment ago. Every wait for a bin is here.
func (c *Cursor) await(h *bin.Head) {
	if owner := h.Owner(); owner != 0 && owner == seam.GoID() {
		panic("chm: a callback wrote to the map whose lock it runs under, which would deadlock")
	}
	if !h.Lock().Spin() {
		_ = h.Lock().Enter(context.Background()) // the context never ends
	}
}
