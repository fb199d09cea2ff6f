package seam

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/concurrent/concurrent/internal/testmode"
)

// CanWarm reports whether Warm may be called. Go has no prefetch, but on amd64 an
// atomic load is a plain load that the compiler keeps. A tiny build's nodes end
// before the addresses that callers would give.
const CanWarm = runtime.GOARCH == "amd64" && !testmode.Race && !testmode.Tiny

// Warm brings the aligned word at p into the cache, where a writer may be changing it.
func Warm(p unsafe.Pointer) { atomic.LoadUint32((*uint32)(p)) }
