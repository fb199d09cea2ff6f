//go:build !chm_sched

package seam

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Scheduled reports whether the deterministic scheduler drives this build.
const Scheduled = false

// The atomics, and the mutex for short internal critical sections.
type (
	Bool           = atomic.Bool
	Int32          = atomic.Int32
	Int64          = atomic.Int64
	Uint32         = atomic.Uint32
	Uint64         = atomic.Uint64
	Pointer[T any] = atomic.Pointer[T]
	Mutex          = sync.Mutex
)

// Load is word.Load, in a form that inlines in any package.
func Load[P *Uint64](word P) uint64 {
	return atomic.LoadUint64((*uint64)(unsafe.Pointer((*Uint64)(word))))
}

// CompareAndSwap is word.CompareAndSwap, in such a form.
func CompareAndSwap[P *Uint64](word P, old, value uint64) bool {
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer((*Uint64)(word))), old, value)
}
