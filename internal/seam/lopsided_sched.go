//go:build chm_sched

package seam

import (
	"sync/atomic"

	"github.com/concurrent/concurrent/internal/sched"
)

// Lopsided models the worst store buffer: no other thread sees a store until
// FenceOwners, so a search finds a missing fence.
type Lopsided struct{ own, fenced atomic.Int32 }

var buffered []*Lopsided

func init() { sched.BeforeRun(func() { buffered = nil }) }

// Init sets the first value, before l is shared.
func (l *Lopsided) Init(value int32) {
	l.own.Store(value)
	l.fenced.Store(value)
}

// Store is for the owner only.
func (l *Lopsided) Store(value int32) {
	write("unfenced store", l)
	l.own.Store(noted(value))
	if sched.Active() {
		buffered = append(buffered, l)
	}
}

// Peek returns the last store to the owner, and only a hint to anyone else.
func (l *Lopsided) Peek() int32 { return l.own.Load() }

// Load returns the value as of the last FenceOwners, to a thread.
func (l *Lopsided) Load() int32 {
	if sched.ThreadID() == 0 {
		return l.Peek()
	}
	sched.Step("load of an unfenced word")
	return noted(l.fenced.Load())
}

// FenceOwners empties every store buffer.
func FenceOwners() {
	if !sched.Active() {
		return
	}
	sched.Step("fence every thread")
	for _, l := range buffered {
		l.fenced.Store(l.Peek())
	}
	buffered = buffered[:0]
}
