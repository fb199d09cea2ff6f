package keyhash

import (
	"math/bits"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// The exported functions here are generic only so that they inline in any
// package: see "Inlining" in docs/design.md.

// Odd multipliers with well-spread bits: the fractional parts of the golden
// ratio and of the square root of 3.
const (
	mixA = 0x9e3779b97f4a7c15
	mixB = 0xbb67ae8584caa73b
)

// secrets keep products unpredictable, and tell the pieces of a key apart.
var secrets = func() (s [9]uint64) {
	for i := range s {
		if s[i] = fold(uint64(i+1)*mixA, mixB); !seam.Scheduled { // a schedule must replay
			s[i] = seam.Rand()
		}
	}
	return s
}()

var tieSeed = secrets[8]

func fold[U uint64](a, b U) uint64 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return hi ^ lo
}

// Word hashes one word. It folds twice: after one fold, words that differ only
// in their high bits collide whatever the seed.
func Word[U uint64](word U, seed uint64) uint64 {
	return fold(fold(uint64(word)^seed, mixA), mixB)
}

// Pair hashes two words.
func Pair[U uint64](a, b U, seed uint64) uint64 {
	return fold(fold(uint64(a)^seed, uint64(b)^secrets[0]), mixB)
}

// Spread finishes a user's hash. Bins take the bottom of a hash and tags the
// top, and a user's may be weak in either.
func Spread[U uint64](hash U, seed uint64) uint64 {
	if testmode.Tiny {
		return uint64(hash) // tests choose bins and tags
	}
	return Word(hash, seed)
}

// WordAt reads a key of ClassWord.
func WordAt[P unsafe.Pointer](key P, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(key)
	case 4:
		return uint64(*(*uint32)(key))
	case 2:
		return uint64(*(*uint16)(key))
	}
	return uint64(*(*uint8)(key))
}

// SameWord compares what WordAt reads. A size of 0 is allowed.
func SameWord[P unsafe.Pointer](a, b P, size uintptr) bool {
	switch size {
	case 8:
		return *(*uint64)(a) == *(*uint64)(b)
	case 4:
		return *(*uint32)(a) == *(*uint32)(b)
	case 2:
		return *(*uint16)(a) == *(*uint16)(b)
	}
	return size == 0 || *(*uint8)(a) == *(*uint8)(b)
}

// Half reads word i of a key of ClassPair, which need not be aligned.
func Half[P unsafe.Pointer](key P, i int) uint64 {
	b := &(*[2][8]byte)(key)[i]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func hashWord[U uint8 | uint16 | uint32 | uint64](key unsafe.Pointer, seed uint64) uint64 {
	return Word(uint64(*(*U)(key)), seed)
}

func hashPair(key unsafe.Pointer, seed uint64) uint64 { return Pair(Half(key, 0), Half(key, 1), seed) }
