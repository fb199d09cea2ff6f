package bin

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/concurrent/concurrent/internal/testmode"
)

const cacheLine = 64

// Go has no prefetch, but on amd64 an atomic load is a plain load that the
// compiler keeps. A tiny build's heads end before the addresses that it would read.
const canWarm = runtime.GOARCH == "amd64" && !testmode.Race && !testmode.Tiny

// Warm asks for the cache lines of h's slots without waiting to learn which slot
// is wanted, so that a miss on the slot overlaps the one on the tags. h must be a
// real head of that size, not a ForwardingNode.
func Warm[P *Head](h P, size uintptr) {
	if canWarm && size > cacheLine {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer((*Head)(h)), cacheLine)))
	}
	if canWarm && size > 2*cacheLine {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer((*Head)(h)), 2*cacheLine)))
	}
	if canWarm && size > 3*cacheLine {
		atomic.LoadUint32((*uint32)(unsafe.Add(unsafe.Pointer((*Head)(h)), 3*cacheLine)))
	}
}
