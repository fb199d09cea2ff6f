//go:build chm_sched

package seam

import (
	"sync/atomic"

	"github.com/concurrent/concurrent/internal/sched"
)

// Asymmetric models the worst store buffer: no other thread sees a store until
// HeavyFence, so a search finds a missing fence.
type Asymmetric struct{ own, fenced atomic.Int32 }

var buffered []*Asymmetric

func init() { sched.BeforeRun(func() { buffered = nil }) }

// Init sets the first value, before a is shared.
func (a *Asymmetric) Init(value int32) {
	a.own.Store(value)
	a.fenced.Store(value)
}

// Store is for the owner only.
func (a *Asymmetric) Store(value int32) {
	write("unfenced store", a)
	a.own.Store(noted(value))
	if sched.Active() {
		buffered = append(buffered, a)
	}
}

// Peek returns the last store to the owner, and only a hint to anyone else.
func (a *Asymmetric) Peek() int32 { return a.own.Load() }

// Load returns the value as of the last HeavyFence, to a thread.
func (a *Asymmetric) Load() int32 {
	if sched.ThreadID() == 0 {
		return a.Peek()
	}
	sched.Step("load of an unfenced word")
	return noted(a.fenced.Load())
}

// PrepareHeavyFence does nothing.
func PrepareHeavyFence() {}

// HeavyFence empties every store buffer.
func HeavyFence() {
	if !sched.Active() {
		return
	}
	sched.Step("fence every thread")
	for _, a := range buffered {
		a.fenced.Store(a.Peek())
	}
	buffered = buffered[:0]
}
