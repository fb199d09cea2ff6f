//go:build (amd64 || 386 || s390x) && !chm_fenced && !chm_sched

package seam

import (
	"runtime"
	"unsafe"

	"github.com/concurrent/concurrent/internal/testmode"
)

// These processors keep loads in order, and stores. So does the compiler: it
// threads all stores and atomics of a function on one chain, and moves no
// load across a link of it.

// Reload loads word after all earlier plain reads.
func Reload[P *Uint64](word P) uint64 { return Load((*Uint64)(word)) }

// Publish stores value after all earlier writes, and before all later ones.
// Only one goroutine at a time may publish to a word.
func Publish(word *Uint64, value uint64) {
	if runtime.GOARCH == "amd64" && !testmode.Race {
		// An atomic store would also drain the store buffer, which the
		// caller's unlock is about to do anyway.
		*(*uint64)(unsafe.Pointer(word)) = value
		return
	}
	word.Store(value)
}
