package seam

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Warm brings the aligned word at p into the cache, where a writer may be changing
// it. Go has no prefetch, but on amd64 an atomic load is a plain load that the
// compiler keeps. It does nothing in a tiny build, whose nodes end before the
// addresses that callers give.
func Warm(p unsafe.Pointer) {
	if runtime.GOARCH == "amd64" && !Race && !Tiny {
		atomic.LoadUint32((*uint32)(p))
	}
}
