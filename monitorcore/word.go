package monitorcore

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// splitWords lets one goroutine use plain accesses on part of a word while
// others update the whole atomically. On amd64 that is coherent: a locked
// instruction sees all or none of a narrower store, and never undoes it.
// Elsewhere the same calls fall back on atomics of the whole word.
const splitWords = runtime.GOARCH == "amd64" && !testmode.Race && !seam.Scheduled

// lowHalf loads bits 0 to 31. Unlike a whole load, it need not wait for an
// addQuarter to reach the cache.
func lowHalf(word *seam.Uint64) uint32 {
	if splitWords {
		return atomic.LoadUint32((*uint32)(unsafe.Pointer(word)))
	}
	return uint32(word.Load())
}

// quarter loads bits 32 to 47, for the only goroutine that may change them.
func quarter(word *seam.Uint64) uint16 {
	if splitWords {
		return (*[4]uint16)(unsafe.Pointer(word))[2]
	}
	return uint16(word.Load() >> 32)
}

// addQuarter adds to bits 32 to 47, for the only goroutine that may change
// them. The sum must neither carry nor borrow.
func addQuarter(word *seam.Uint64, delta int16) {
	if splitWords {
		(*[4]int16)(unsafe.Pointer(word))[2] += delta
		return
	}
	word.Add(uint64(delta) << 32)
}
