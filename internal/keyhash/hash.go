package keyhash

import (
	"hash/maphash"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/testmode"
)

// Odd multipliers with well-spread bits: the fractional parts of the golden
// ratio and of the square root of 3.
const (
	mixA = 0x9e3779b97f4a7c15
	mixB = 0xbb67ae8584caa73b
)

const wordSize = unsafe.Sizeof(uintptr(0))

var (
	processSeed = maphash.MakeSeed()
	tieSeed     = maphash.MakeSeed()
)

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// mix hashes one word. It folds twice: after one fold, words that differ only
// in their high bits collide whatever the seed.
func (h *Hasher) mix(word uint64) uint64 { return fold(fold(word^h.seed, mixA), mixB) }

func (h *Hasher) mixPair(a, b uint64) uint64 { return fold(fold(a^h.seed, b^h.seed2), mixB) }

// Of hashes key. It panics if key holds a value that is not comparable.
func Of[K comparable](h *Hasher, key K) uint64 { return Inline[K]()(h, &key) }

// Inline returns Of in a form that the compiler expands in place: it allows ten
// times its usual budget to a function literal that is called once. The tests of
// size and alignment fold away there.
func Inline[K comparable]() func(*Hasher, *K) uint64 {
	return func(h *Hasher, key *K) uint64 {
		p, size := unsafe.Pointer(key), unsafe.Sizeof(*key)
		twoWords := size == 2*wordSize && unsafe.Alignof(*key) == wordSize
		switch {
		case size <= 8 && h.class == classWord:
			return h.mix(readWord(p, size))
		case twoWords && h.class == classString:
			if isShort(*(*string)(p)) {
				return h.short(*(*string)(p))
			}
			return h.long(*(*string)(p))
		case twoWords && h.class == classInterface:
			if holdsType(p) {
				return h.typeWords(p)
			}
			return h.boxed(p, *key)
		case size == 16 && h.class == classPair:
			return h.mixPair(read64(p, 0), read64(p, 8))
		case size <= maxMedium && h.class == classMemory:
			return h.short(unsafe.String((*byte)(p), size))
		case h.class == classFields:
			return h.fields(p)
		}
		return other(h, *key)
	}
}

// other hashes the keys for which one more call does not matter.
//
// Keys are hidden from maphash, which would move them to the heap in case they
// point into a stack and the stack moves. That is harmless in a look-up, since no
// stored key points into a stack.
func other[K comparable](h *Hasher, key K) uint64 {
	switch p := unsafe.Pointer(&key); {
	case h.class == classMemory:
		return h.memory(p, unsafe.Sizeof(key))
	case h.class != classCustom:
		return h.mix(maphash.Comparable(processSeed, escape.Hide(&key)))
	case h.Inexact:
		Check(key) // whatever the user's function would do
	}
	hash := (*(*func(K, uint64) uint64)(h.detail))(escape.Hide(&key), h.seed)
	if testmode.Tiny {
		return hash // tests choose bins and tags
	}
	// Bins take the bottom of a hash and tags the top, and a user's may be weak
	// in either.
	return h.mix(hash)
}

// Tie returns a second hash of key, independent of every Hasher. It panics if
// key holds a value that is not comparable.
func Tie[K comparable](key K) uint64 { return maphash.Comparable(tieSeed, escape.Hide(&key)) }

// Check panics if key holds a value that is not comparable.
func Check[K comparable](key K) {
	if unsafe.Sizeof(key) >= unsafe.Sizeof(any(nil)) && reflect.TypeFor[K]().Kind() != reflect.String {
		Tie(key)
	}
}

func readWord(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 8:
		return *(*uint64)(p)
	case 4:
		return uint64(*(*uint32)(p))
	case 2:
		return uint64(*(*uint16)(p))
	}
	return uint64(*(*uint8)(p))
}

// The first word of a reflect.Type, and of an empty interface that holds one.
var typeAsType, typeAsAny = firstWord(reflect.TypeFor[int]()), firstWord[any](reflect.TypeFor[int]())

func firstWord[I any](i I) uintptr { return *(*uintptr)(unsafe.Pointer(&i)) }

// holdsType reports whether the interface at p holds a reflect.Type. That is the
// commonest pointer in an interface key, and can be told from one word.
func holdsType(p unsafe.Pointer) bool {
	return *(*uintptr)(p) == typeAsType || *(*uintptr)(p) == typeAsAny
}

// typeWords hashes the interface at p, which holds a reflect.Type. Two such
// interfaces are equal exactly when their two words are.
func (h *Hasher) typeWords(p unsafe.Pointer) uint64 {
	words := (*[2]uintptr)(p)
	return h.mixPair(uint64(words[0]), uint64(words[1]))
}

// boxed hashes the interface at p, which holds value.
func (h *Hasher) boxed(p unsafe.Pointer, value any) uint64 {
	var word uint64
	if s, ok := value.(string); ok {
		if isShort(s) {
			return h.short(s)
		}
		return h.long(s)
	} else if i, ok := value.(int); ok {
		word = uint64(i)
	} else {
		switch v := reflect.ValueOf(value); {
		case v.Kind() == reflect.Pointer:
			// Not the interface's second word: a pointer to a C type is boxed.
			word = uint64(uintptr(v.UnsafePointer()))
		case v.CanInt():
			word = uint64(v.Int())
		case v.CanUint():
			word = v.Uint()
		default:
			word = maphash.Comparable(processSeed, escape.Hide(&value))
		}
	}
	// The type counts too: keys such as a context's differ in nothing else.
	return h.mixPair(uint64(*(*uintptr)(p)), word)
}

func (h *Hasher) fields(key unsafe.Pointer) uint64 {
	var hash uint64
	for _, f := range *(*[]field)(h.detail) {
		var word uint64
		switch p := unsafe.Add(key, f.offset); {
		case f.size == 0 && isShort(*(*string)(p)):
			word = h.short(*(*string)(p))
		case f.size == 8:
			word = read64(p, 0)
		case f.size == 4:
			word = read32(p, 0)
		case f.size == 1:
			word = uint64(*(*byte)(p))
		case f.size == 0:
			word = h.long(*(*string)(p))
		default:
			word = h.memory(p, f.size)
		}
		hash = fold(hash^h.seed, word^h.seed2)
	}
	return fold(hash, mixB)
}

// IsShortString reports whether the key at p is a string for EqualShort.
func (h *Hasher) IsShortString(p unsafe.Pointer) bool {
	return h.class == classString && isShort(*(*string)(p))
}

// IsInterface reports whether the keys are interfaces.
func (h *Hasher) IsInterface() bool { return h.class == classInterface }

// EqualBoxed is a == b, with the branches that hashing a takes.
func EqualBoxed(a, b any) bool {
	if x, ok := a.(string); ok && isShort(x) {
		y, ok := b.(string)
		return ok && EqualShort(x, y)
	}
	if x, ok := a.(int); ok {
		y, ok := b.(int)
		return ok && x == y
	}
	return a == b
}
