//go:build !chm_sched

package seam

import (
	"sync/atomic"
	"unsafe"
)

// Lopsided is a number that one goroutine stores often and others load
// rarely. Where the kernel can fence every thread on request, the store is a
// plain one and the rare side pays instead:
//
//	owner:  Store, then load a flag
//	other:  set the flag, FenceOwners, then Load
//
// The owner sees the flag, or the other sees the store, or both.
type Lopsided struct {
	value atomic.Int32
	plain bool
}

// Init sets the first value, before l is shared.
func (l *Lopsided) Init(value int32) {
	l.plain = canFenceThreads()
	l.Store(value)
}

// Store is for the owner only.
func (l *Lopsided) Store(value int32) {
	if l.plain {
		*(*int32)(unsafe.Pointer(&l.value)) = value
		return
	}
	l.value.Store(value)
}

// Peek returns the last store to the owner, and only a hint to anyone else.
func (l *Lopsided) Peek() int32 { return l.value.Load() }

// Load returns a value no older than the last FenceOwners.
func (l *Lopsided) Load() int32 { return l.value.Load() }

// FenceOwners makes every Lopsided store so far visible to the caller, and
// the caller's stores visible to every later load.
func FenceOwners() {
	if canFenceThreads() {
		fenceThreads()
	}
}
