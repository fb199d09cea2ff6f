// Package keyhash hashes and compares keys through pointers, by a method that is
// chosen once for their type. It has no type parameters, so a program pays for
// it once however many kinds of map it has.
//
// Its unsafe reads rest on one rule: the Keys of a type are given only pointers
// to that type. It keeps none of them, so they may point to a stack.
package keyhash

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/typecache"
)

// Class names the types whose hash a caller may compute without a pointer.
type Class uint8

// The classes. Memory is plain if its bytes are equal exactly when its values are.
const (
	ClassOther     Class = iota
	ClassWord            // plain memory that one aligned load reads: see [Word]
	ClassPair            // 16 bytes of plain memory: see [Pair]
	ClassMemory          // an array of plain memory that is short: see [Short]
	ClassString          // see [IsShort]
	ClassInterface       // see [HoldsType]
)

// Keys is how the keys of one type are hashed and told apart.
type Keys struct {
	// Hash panics if the key holds a value that is not comparable.
	Hash  func(key unsafe.Pointer, seed uint64) uint64
	Equal func(a, b unsafe.Pointer) bool
	// Compare is a user's order for keys of equal hash, or nil.
	Compare func(a, b unsafe.Pointer) int
	Class   Class
	// Inexact is set if equal keys may differ, as 0 and -0 do, or a key may be
	// unequal to itself.
	Inexact bool
	// Custom is set if the functions above may run a user's code.
	Custom bool

	of    reflect.Type
	parts *parts // nil if a user's Equal has replaced ==
}

var analysed typecache.Cache[Keys]

// For returns the Keys that follow == for t, which must be comparable.
func For(t reflect.Type) *Keys { return analysed.Get(t, analyse) }

func analyse(t reflect.Type) *Keys {
	p := partsOf(t)
	k := &Keys{Hash: p.hash, Equal: p.equal, Inexact: p.inexact, of: t, parts: p}
	switch whole := p.whole(t.Size()); {
	case whole == partString:
		k.Class, k.Hash, k.Equal = ClassString, hashString, equalStrings
	case t.Kind() == reflect.Interface:
		k.Class = ClassInterface
		if k.Hash, k.Equal = hashAny, equalAny; whole == partInterface {
			k.Hash, k.Equal = hashWithMethods, equalWithMethods
		}
	case whole == part8:
		k.Class, k.Hash, k.Equal = ClassWord, hashWord[uint64], equalAs[uint64]
	case whole == part4:
		k.Class, k.Hash, k.Equal = ClassWord, hashWord[uint32], equalAs[uint32]
	case whole == part2:
		k.Class, k.Hash, k.Equal = ClassWord, hashWord[uint16], equalAs[uint16]
	case whole == part1:
		k.Class, k.Hash, k.Equal = ClassWord, hashWord[uint8], equalAs[uint8]
	case t.Size() == 16 && (whole == partMemory || p.twoWords()):
		k.Class, k.Hash, k.Equal = ClassPair, hashPair, equalAs[[16]byte]
	case whole == partMemory && t.Size() <= maxShort:
		k.Class = ClassMemory
		size := t.Size()
		k.Hash = func(key unsafe.Pointer, seed uint64) uint64 { return Short(unsafe.String((*byte)(key), size), seed) }
		k.Equal = func(a, b unsafe.Pointer) bool {
			return EqualShort(unsafe.String((*byte)(a), size), unsafe.String((*byte)(b), size))
		}
	}
	return k
}

// Custom returns Keys for t that use a user's functions. A nil equal means ==,
// which t must then have. compare may be nil.
func Custom(t reflect.Type, hash func(unsafe.Pointer, uint64) uint64, equal func(a, b unsafe.Pointer) bool, compare func(a, b unsafe.Pointer) int) *Keys {
	k := &Keys{Hash: hash, Equal: equal, Compare: compare, Inexact: true, Custom: true, of: t}
	if equal != nil {
		return k
	}
	builtIn := For(t)
	k.Equal, k.Inexact, k.parts = builtIn.Equal, builtIn.Inexact, builtIn.parts
	if k.parts.dynamic {
		k.Hash = func(key unsafe.Pointer, seed uint64) uint64 {
			k.Check(key) // whatever the user's function would do
			return hash(key, seed)
		}
	}
	return k
}

// Check panics if == would: if key holds a value that is not comparable.
func (k *Keys) Check(key unsafe.Pointer) {
	if k.parts != nil && k.parts.dynamic {
		k.parts.hash(key, 0)
	}
}

// Tie returns a second hash of key, independent of the first. It is 0 under a
// user's Equal, whose equal keys it could tell apart.
func (k *Keys) Tie(key unsafe.Pointer) uint64 {
	if k.parts == nil {
		return 0
	}
	return k.parts.tie(key, tieSeed)
}

// Format prints a key, which must be on the heap. Others may be writing what a
// pointer leads to, so the key goes inside an interface, where fmt follows none.
func (k *Keys) Format(key unsafe.Pointer) string {
	return fmt.Sprint(reflect.ValueOf(new(reflect.NewAt(k.of, key).Elem().Interface())).Elem())
}

func equalAs[T comparable](a, b unsafe.Pointer) bool { return *(*T)(a) == *(*T)(b) }
