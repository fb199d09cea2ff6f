package loads

import (
	"context"
	"sync"
	"time"

	"github.com/concurrent/concurrent/internal/seam"
)

// loaderContext is context.WithCancel(context.WithoutCancel(values)), made only if
// the loader looks at it: making and cancelling that is a fifth of a whole load.
type loaderContext struct {
	values context.Context

	mu        sync.Mutex // no step of the scheduler comes under it
	made      context.Context
	end       context.CancelFunc
	cancelled bool
}

func (c *loaderContext) get() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == nil {
		if c.made, c.end = context.WithCancel(context.WithoutCancel(c.values)); c.cancelled {
			c.end()
		}
	}
	return c.made
}

func (c *loaderContext) cancel() {
	seam.Cancel(func() {
		c.mu.Lock()
		c.cancelled = true
		end := c.end
		c.mu.Unlock()
		if end != nil {
			end()
		}
	})
}

func (*loaderContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *loaderContext) Done() <-chan struct{}     { return c.get().Done() }
func (c *loaderContext) Err() error                { return c.get().Err() }
func (c *loaderContext) Value(key any) any         { return c.get().Value(key) }

// String keeps fmt from reading the fields without the lock.
func (*loaderContext) String() string { return "chm loader" }
