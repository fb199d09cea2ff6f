package keyhash

import (
	"encoding/binary"
	"hash/maphash"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Most of the time that a look-up spends on a string goes to branches on its
// length, which varies from key to key. So strings of 4 to 16 bytes, and those
// of 17 to 64, are each read as four pieces that overlap as much as need be.
const (
	maxSmall = 16
	maxShort = 64
	// maxXXH3 is the most that xxh3 gets at once. Beyond it, the seeded form has
	// inputs that collide under many seeds.
	maxXXH3 = 240
)

var processSeed = maphash.MakeSeed()

// Bytes hashes with xxh3.
func Bytes(s string, seed uint64) uint64 {
	for ; len(s) > maxXXH3; s = s[maxXXH3:] {
		seed = xxh3.HashStringSeed(s[:maxXXH3], seed)
	}
	return xxh3.HashStringSeed(s, seed)
}

// long hashes a string of more than maxShort bytes. With AES instructions maphash
// is the quicker, since it mispredicts less on lengths that vary.
func long(s string, seed uint64) uint64 {
	if !hasAES {
		return Bytes(s, seed)
	}
	return fold(maphash.Comparable(processSeed, s)^seed, mixB)
}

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

// IsShort reports whether a key of two words is a string for Short and EqualShort.
// Those make no calls, and so need no stack frame.
func IsShort[P unsafe.Pointer](key P, class Class) bool {
	return class == ClassString && len(*(*string)(key)) <= maxShort
}

// String hashes a string of any length.
func String(s string, seed uint64) uint64 { return hashString(unsafe.Pointer(&s), seed) }

// Short hashes a short string.
func Short(s string, seed uint64) uint64 {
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
	return fold(sum^seed^uint64(n), mixB)
}

// EqualShort is a == b for a short a, with the branches that Short has just taken.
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

func hashString(key unsafe.Pointer, seed uint64) uint64 {
	s := *(*string)(key)
	if len(s) > maxShort {
		return long(s, seed)
	}
	return Short(s, seed)
}

func equalStrings(a, b unsafe.Pointer) bool {
	x, y := *(*string)(a), *(*string)(b)
	if len(x) > maxShort {
		return x == y
	}
	return EqualShort(x, y)
}

// EqualBytes is bytes.Equal, with fewer branches on a length that varies.
func EqualBytes(a, b []byte) bool {
	if len(a) > maxShort {
		return string(a) == string(b)
	}
	return EqualShort(unsafe.String(unsafe.SliceData(a), len(a)), unsafe.String(unsafe.SliceData(b), len(b)))
}
