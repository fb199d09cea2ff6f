//go:build !chm_sched

package seam

import (
	"sync/atomic"
	"unsafe"
)

// Asymmetric is a number that one goroutine stores often and others load
// rarely, across an asymmetric fence. Where the kernel can fence every thread on request, the store is a
// plain one and the rare side pays instead:
//
//	owner:  Store, then load a flag
//	other:  set the flag, HeavyFence, then Load
//
// The owner sees the flag, or the other sees the store, or both.
type Asymmetric struct {
	value atomic.Int32
	plain bool
}

// Init sets the first value, before a is shared.
func (a *Asymmetric) Init(value int32) {
	a.plain = canFenceThreads()
	a.Store(value)
}

// Store is for the owner only.
func (a *Asymmetric) Store(value int32) {
	if a.plain {
		*(*int32)(unsafe.Pointer(&a.value)) = value
		return
	}
	a.value.Store(value)
}

// Peek returns the last store to the owner, and only a hint to anyone else.
func (a *Asymmetric) Peek() int32 { return a.value.Load() }

// Load returns a value no older than the last HeavyFence.
func (a *Asymmetric) Load() int32 { return a.value.Load() }

// PrepareHeavyFence registers the process with the kernel, which takes some
// milliseconds. Otherwise the first Init does.
func PrepareHeavyFence() { canFenceThreads() }

// HeavyFence makes every Asymmetric store so far visible to the caller, and
// the caller's stores visible to every later load.
func HeavyFence() {
	if canFenceThreads() {
		fenceThreads()
	}
}
