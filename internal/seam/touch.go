package seam

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Touch brings *p into the cache, where a writer may be changing it. It is not
// inlined, because the compiler would drop a load whose result is unused.
//
//go:norace
//go:noinline
func Touch(p *byte) byte { return *p }

// Warm is Touch of an aligned word in one instruction, where there is one: on
// amd64 an atomic load is a plain load that the compiler keeps. It does nothing
// in a tiny build, whose nodes end before the addresses that callers give.
func Warm(p unsafe.Pointer) {
	if runtime.GOARCH == "amd64" && !Race && !Tiny {
		atomic.LoadUint32((*uint32)(p))
	}
}
