package keyhash

import (
	"encoding/binary"
	"hash/maphash"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/concurrent/concurrent/internal/seam"
)

// Most of the time that a look-up spends on a string goes to branches on its
// length, which varies from key to key. So strings of 4 to 16 bytes, and those
// of 17 to 64, are each read as four pieces that overlap as much as need be.
const (
	maxSmall  = 16
	maxMedium = 64
	// maxXXH3 is the longest input for xxh3. Beyond it the seeded form is slower
	// than maphash, and has inputs that collide under many seeds.
	maxXXH3 = 240
)

// secrets keep the products in short unpredictable, and tell its pieces apart.
var secrets = func() (s [8]uint64) {
	for i := range s {
		if s[i] = fold(uint64(i+1)*mixA, mixB); !seam.Scheduled {
			s[i] = seam.Rand()
		}
	}
	return s
}()

// readTiny reads all of 1 to 3 bytes.
func readTiny(p unsafe.Pointer, n int) uint64 {
	return uint64(*(*byte)(p)) | uint64(*(*byte)(unsafe.Add(p, n>>1)))<<8 | uint64(*(*byte)(unsafe.Add(p, n-1)))<<16
}

func read32(p unsafe.Pointer, at int) uint64 {
	return uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(p, at))[:]))
}

func read64(p unsafe.Pointer, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, at))[:])
}

// smallStep and mediumStep say how far the inner two pieces lie from the outer two.
func smallStep(n int) int  { return n >> 3 << 2 }
func mediumStep(n int) int { return (n - 1) >> 5 << 4 }

// long hashes a string that is not short. With lengths that vary, maphash
// mispredicts less than xxh3.
func (h *Hasher) long(s string) uint64 { return fold(maphash.Comparable(processSeed, s)^h.seed, mixB) }

// memory hashes a run of plain memory, whose size is the same for every key.
func (h *Hasher) memory(p unsafe.Pointer, size uintptr) uint64 {
	s := unsafe.String((*byte)(p), size)
	switch {
	case isShort(s):
		return h.short(s)
	case size <= maxXXH3:
		return xxh3.HashStringSeed(s, h.seed)
	}
	return h.long(s)
}

// isShort reports whether s is for short and EqualShort, which make no calls and
// so need no stack frame.
func isShort(s string) bool { return len(s) <= maxMedium }

// short hashes a short string.
func (h *Hasher) short(s string) uint64 {
	p, n := unsafe.Pointer(unsafe.StringData(s)), len(s)
	var sum uint64
	switch {
	case n > maxSmall:
		step := mediumStep(n)
		sum = fold(read64(p, 0)^secrets[0], read64(p, 8)^secrets[1]) +
			fold(read64(p, step)^secrets[2], read64(p, step+8)^secrets[3]) +
			fold(read64(p, n-16-step)^secrets[4], read64(p, n-8-step)^secrets[5]) +
			fold(read64(p, n-16)^secrets[6], read64(p, n-8)^secrets[7])
	case n >= 4:
		step := smallStep(n)
		sum = fold((read32(p, 0)<<32|read32(p, step))^secrets[0], (read32(p, n-4)<<32|read32(p, n-4-step))^secrets[1])
	case n > 0:
		sum = fold(readTiny(p, n)^secrets[0], secrets[1])
	}
	return fold(sum^h.seed^uint64(n), mixB)
}

// EqualShort is a == b for a short a, with the branches that short has just taken.
func EqualShort(a, b string) bool {
	p, q, n := unsafe.Pointer(unsafe.StringData(a)), unsafe.Pointer(unsafe.StringData(b)), len(a)
	switch {
	case n != len(b):
		return false
	case n > maxSmall:
		step := mediumStep(n)
		return same[[16]byte](p, q, 0) && same[[16]byte](p, q, step) &&
			same[[16]byte](p, q, n-16-step) && same[[16]byte](p, q, n-16)
	case n >= 4:
		step := smallStep(n)
		return same[[4]byte](p, q, 0) && same[[4]byte](p, q, step) &&
			same[[4]byte](p, q, n-4-step) && same[[4]byte](p, q, n-4)
	}
	return n == 0 || readTiny(p, n) == readTiny(q, n)
}

func same[Piece comparable](p, q unsafe.Pointer, at int) bool {
	return *(*Piece)(unsafe.Add(p, at)) == *(*Piece)(unsafe.Add(q, at))
}
