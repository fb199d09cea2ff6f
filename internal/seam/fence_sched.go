//go:build chm_sched

package seam

import "github.com/concurrent/concurrent/internal/sched"

// ReadFence does nothing, as the scheduler keeps all accesses in order.
func ReadFence() {}

// Publish stores value, and notes that the store may be a plain one that is
// still buffered; see [sched.RequireDrained].
func Publish(word *Uint64, value uint64) {
	word.Store(value)
	sched.SetBuffered(true)
}

// PublishOwner is a Publish that user code may overtake.
func PublishOwner(word *Uint64, value uint64) { InitUint64(word, value) }
