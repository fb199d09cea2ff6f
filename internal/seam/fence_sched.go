//go:build chm_sched

package seam

import "github.com/concurrent/concurrent/internal/sched"

// Reload is a load, since the scheduler keeps reads in order.
func Reload(word *Uint64) uint64 { return word.Load() }

// Publish stores value, and notes that the store may be a plain one that is
// still buffered; see [sched.RequireDrained].
func Publish(word *Uint64, value uint64) {
	word.Store(value)
	sched.SetBuffered(true)
}

// PublishOwner is a Publish that user code may overtake.
func PublishOwner(word *Uint64, value uint64) { InitUint64(word, value) }
