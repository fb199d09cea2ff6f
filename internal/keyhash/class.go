// Package keyhash hashes keys of any comparable type, by a method chosen once
// for the type. Its unsafe reads rest on one rule: a Hasher made by For[K] is
// used only with keys of type K.
package keyhash

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// class is a way to hash a type.
type class uint8

const (
	classOther     class = iota // maphash.Comparable
	classWord                   // plain memory that one aligned load reads
	classPair                   // 16 bytes of plain memory
	classMemory                 // other plain memory
	classString                 // a string
	classInterface              // an interface
	classFields                 // runs of plain memory and strings
	classCustom                 // a user's function
)

// Hasher hashes the keys of one map. With no more than four fields, the compiler
// keeps it in registers.
type Hasher struct {
	seed, seed2 uint64
	detail      unsafe.Pointer // to the fields, or to the custom function
	method
}

type method struct {
	class class
	// Inexact is set if the type may hold a float. Then equal keys may differ,
	// as 0 and -0 do, and a key may be unequal to itself.
	Inexact bool
}

// field is a run of plain memory, or a string if size is 0. Memory is plain if
// its bytes are equal exactly when its values are.
type field struct {
	offset, size uintptr
}

// maxFields bounds the walk; a key with more is left to maphash's compiled code.
const maxFields = 8

// composites caches the analysis of struct and array types.
var composites sync.Map // reflect.Type to Hasher

// For returns a freshly seeded Hasher for keys of type K.
func For[K comparable]() Hasher {
	h := analyse(reflect.TypeFor[K]())
	h.seed = seam.Rand()
	h.seed2 = fold(h.seed, mixA)
	return h
}

// Custom returns a Hasher that calls *hash. It hides keys from escape analysis
// like any other, so its caller must make them escape.
func Custom[K comparable](hash *func(key K, seed uint64) uint64) Hasher {
	h := For[K]()
	h.class, h.detail = classCustom, unsafe.Pointer(hash)
	return h
}

func analyse(t reflect.Type) Hasher {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return Hasher{method: method{class: classString}}
	case kind == reflect.Interface:
		return Hasher{method: method{class: classInterface, Inexact: true}}
	case isPlain(kind):
		return Hasher{method: method{class: classWord}}
	}
	if cached, ok := composites.Load(t); ok {
		return cached.(Hasher)
	}
	h := analyseComposite(t)
	composites.Store(t, h)
	return h
}

func analyseComposite(t reflect.Type) Hasher {
	var l layout
	l.walk(t, 0)
	size := t.Size()
	switch {
	case l.inexact || len(l.fields) > maxFields:
		return Hasher{method: method{class: classOther, Inexact: l.inexact}}
	case len(l.fields) != 1 || l.fields[0].size != size:
		return Hasher{method: method{class: classFields}, detail: unsafe.Pointer(&l.fields)}
	case size <= 8 && size == uintptr(t.Align()):
		return Hasher{method: method{class: classWord}}
	case size == 16:
		return Hasher{method: method{class: classPair}}
	}
	return Hasher{method: method{class: classMemory}}
}

// layout lists the parts of a type that == looks at.
type layout struct {
	fields  []field
	inexact bool
}

func (l *layout) walk(t reflect.Type, offset uintptr) {
	switch kind := t.Kind(); {
	case t.Size() == 0:
	case kind == reflect.String:
		l.fields = append(l.fields, field{offset: offset})
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" {
				l.walk(f.Type, offset+f.Offset)
			}
		}
	case isPlain(kind), kind == reflect.Array && isPlain(t.Elem().Kind()):
		l.addMemory(offset, t.Size())
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			l.walk(t.Elem(), offset+i*t.Elem().Size())
		}
	default:
		l.inexact = true
	}
}

func (l *layout) addMemory(offset, size uintptr) {
	if n := len(l.fields); n > 0 {
		if last := &l.fields[n-1]; last.size > 0 && last.offset+last.size == offset {
			last.size += size
			return
		}
	}
	l.fields = append(l.fields, field{offset, size})
}

func isPlain(kind reflect.Kind) bool {
	return reflect.Bool <= kind && kind <= reflect.Uintptr ||
		kind == reflect.Pointer || kind == reflect.UnsafePointer || kind == reflect.Chan
}
