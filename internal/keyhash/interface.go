package keyhash

import (
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/typecache"
)

// withMethods stands for any interface type that has methods. All have the same
// two words, and converting one to any looks at nothing else.
type withMethods interface{ method() }

// words returns an interface's type and data.
func words(value *any) *[2]unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(value)) }

// typeOfTypes is the dynamic type of a reflect.Type, the commonest pointer in an
// interface key.
var typeOfTypes = words(new(any(reflect.TypeFor[int]())))[0]

// typeAsType is the first word of a reflect.Type.
var typeAsType = *(*unsafe.Pointer)(unsafe.Pointer(new(reflect.TypeFor[int]())))

// HoldsType reports whether a key of two words is an interface that holds a
// reflect.Type. Its hash is then the [Word] of the second.
func HoldsType[P unsafe.Pointer](key P, class Class) bool {
	return class == ClassInterface && (*(*unsafe.Pointer)(key) == typeAsType || *(*unsafe.Pointer)(key) == typeOfTypes)
}

// hashAny hashes an empty interface.
func hashAny(key unsafe.Pointer, seed uint64) uint64 {
	switch held := (*(*any)(key)).(type) {
	case string:
		if len(held) > maxShort {
			return long(held, seed)
		}
		return Short(held, seed)
	case int:
		return Word(uint64(held), seed)
	}
	if w := words((*any)(key)); w[0] == typeOfTypes {
		return Word(uint64(uintptr(w[1])), seed)
	}
	return digestDynamic(*(*any)(key), seed, false)
}

// equalAny is ==, with the branches that hashAny has just taken on a.
func equalAny(a, b unsafe.Pointer) bool {
	switch x := (*(*any)(a)).(type) {
	case string:
		y, ok := (*(*any)(b)).(string)
		if len(x) > maxShort {
			return ok && x == y
		}
		return ok && (a == b || EqualShort(x, y))
	case int:
		y, ok := (*(*any)(b)).(int)
		return ok && x == y
	}
	return *(*any)(a) == *(*any)(b)
}

func hashWithMethods(key unsafe.Pointer, seed uint64) uint64 {
	if HoldsType(key, ClassInterface) {
		return Word(uint64((*[2]uintptr)(key)[1]), seed)
	}
	return digestDynamic(*(*withMethods)(key), seed, false)
}

func equalWithMethods(a, b unsafe.Pointer) bool {
	if HoldsType(a, ClassInterface) {
		return equalAs[[2]uintptr](a, b)
	}
	return equalAs[withMethods](a, b)
}

// dynamicType describes a type that has been met inside an interface.
type dynamicType struct {
	*parts      // nil if it is not comparable
	inWord bool // the interface holds the value itself, not a pointer to it
}

var dynamicTypes typecache.Cache[dynamicType]

func analyseDynamic(t reflect.Type) *dynamicType {
	if !t.Comparable() {
		return new(dynamicType)
	}
	inWord := t.Size() == unsafe.Sizeof(uintptr(0)) && words(new(reflect.Zero(t).Interface()))[1] == nil
	return &dynamicType{partsOf(t), inWord}
}

// digestDynamic hashes what an interface holds, and its type too: keys such as a
// context's differ in nothing else.
func digestDynamic(value any, seed uint64, second bool) uint64 {
	if value == nil {
		return Pair(uint64(0), 0, seed)
	}
	w := *words(&value)
	word := uint64(uintptr(w[1]))
	switch d := dynamicTypes.Get(reflect.TypeOf(value), analyseDynamic); {
	case d.parts == nil:
		_ = map[any]bool{nil: true}[value] // panics as a built-in map does
	case !d.inWord:
		word = d.digest(escape.Hide(w[1]), seed, second)
	case len(d.list) == 0: // a blank field
		word = 0
	}
	return Pair(uint64(uintptr(w[0])), word, seed)
}
