package keyhash

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Odd multipliers with well-spread bits: the fractional parts of the golden
// ratio and of the square root of 3.
const (
	mixA = 0x9e3779b97f4a7c15
	mixB = 0xbb67ae8584caa73b
)

// maxXXH3 is the longest input for xxh3. Beyond it the seeded form is slower
// than maphash, and has inputs that collide under many seeds.
const maxXXH3 = 240

var (
	processSeed = maphash.MakeSeed()
	tieSeed     = maphash.MakeSeed()
)

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Mix hashes one word. It folds twice: after one fold, words that differ only
// in their high bits collide whatever the seed.
func (h *Hasher) Mix(word uint64) uint64 { return fold(fold(word^h.seed, mixA), mixB) }

func (h *Hasher) mixPair(a, b uint64) uint64 { return fold(fold(a^h.seed, b^h.seed2), mixB) }

// Of hashes key. It panics if key holds a value that is not comparable.
//
// The Is functions below, each with its hash, are the same cases in a form
// that inlines. Their tests of size fold away at compile time.
func Of[K comparable](h *Hasher, key K) uint64 {
	p := unsafe.Pointer(&key)
	switch {
	case IsWord(h, key):
		return h.Mix(Word(key))
	case IsString(h, key):
		return h.String(*(*string)(p))
	case IsPair(h, key):
		return Pair(h, key)
	case IsInterface(h, key):
		if HoldsPointer(key) {
			return Pointer(h, key)
		}
		return h.boxed(*(*uintptr)(p), any(key))
	case h.class == classMemory:
		return h.memory(p, unsafe.Sizeof(key))
	case h.class == classFields:
		return h.composite(p)
	}
	return h.Mix(maphash.Comparable(processSeed, Hide(&key)))
}

// Tie returns a second hash of key, independent of every Hasher. It panics if
// key holds a value that is not comparable.
func Tie[K comparable](key K) uint64 { return maphash.Comparable(tieSeed, Hide(&key)) }

// IsWord reports whether key's hash is h.Mix(Word(key)).
func IsWord[K any](h *Hasher, key K) bool { return unsafe.Sizeof(key) <= 8 && h.class == classWord }

// Word returns the bits of a key for which IsWord is true.
func Word[K any](key K) uint64 {
	p := unsafe.Pointer(&key)
	switch unsafe.Sizeof(key) {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// IsPair reports whether Pair hashes key.
func IsPair[K any](h *Hasher, key K) bool { return unsafe.Sizeof(key) == 16 && h.class == classPair }

// Pair hashes a key for which IsPair is true.
func Pair[K any](h *Hasher, key K) uint64 {
	b := (*[16]byte)(unsafe.Pointer(&key))
	return h.mixPair(binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:]))
}

// IsString reports whether key is a string.
func IsString[K any](h *Hasher, key K) bool {
	return unsafe.Sizeof(key) == unsafe.Sizeof("") && h.class == classString
}

// String hashes a string.
func (h *Hasher) String(s string) uint64 {
	if len(s) > maxXXH3 {
		return h.Mix(maphash.String(processSeed, s))
	}
	return xxh3.HashStringSeed(s, h.seed)
}

// IsInterface reports whether key is an interface.
func IsInterface[K any](h *Hasher, key K) bool {
	return unsafe.Sizeof(key) == unsafe.Sizeof(any(nil)) && h.class == classInterface
}

// HoldsPointer reports whether an interface key holds a pointer.
func HoldsPointer[K any](key K) bool { return reflect.ValueOf(key).Kind() == reflect.Pointer }

// Pointer hashes an interface key that holds a pointer. Two such keys are equal
// exactly when their two words are.
func Pointer[K any](h *Hasher, key K) uint64 {
	words := (*[2]uintptr)(unsafe.Pointer(&key))
	return h.mixPair(uint64(words[0]), uint64(words[1]))
}

// boxed hashes the value inside an interface whose first word is typeWord.
func (h *Hasher) boxed(typeWord uintptr, key any) uint64 {
	switch v := reflect.ValueOf(key); {
	case v.Kind() == reflect.String:
		return h.String(v.String())
	case v.CanInt():
		return h.mixPair(uint64(typeWord), uint64(v.Int()))
	case v.CanUint():
		return h.mixPair(uint64(typeWord), v.Uint())
	}
	// maphash ignores the type, and context-style keys differ in nothing else.
	return h.mixPair(uint64(typeWord), maphash.Comparable(processSeed, Hide(&key)))
}

func (h *Hasher) memory(p unsafe.Pointer, size uintptr) uint64 {
	return h.String(unsafe.String((*byte)(p), size))
}

func (h *Hasher) composite(key unsafe.Pointer) uint64 {
	var hash uint64
	for _, f := range *h.fields {
		var word uint64
		switch p := unsafe.Add(key, f.offset); f.size {
		case 0:
			word = h.String(*(*string)(p))
		case 8:
			word = binary.LittleEndian.Uint64((*[8]byte)(p)[:])
		case 4:
			word = uint64(binary.LittleEndian.Uint32((*[4]byte)(p)[:]))
		case 2:
			word = uint64(binary.LittleEndian.Uint16((*[2]byte)(p)[:]))
		case 1:
			word = uint64(*(*byte)(p))
		default:
			word = h.memory(p, f.size)
		}
		hash = fold(hash^h.seed, word^h.seed2)
	}
	return fold(hash, mixB)
}
