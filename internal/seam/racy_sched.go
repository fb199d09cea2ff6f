//go:build chm_sched

package seam

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/sched"
)

const wordSize = unsafe.Sizeof(uintptr(0))

// RacyRead copies *src in two steps, so that a writer can come between them.
func RacyRead[T any](src *T) T {
	if sched.ThreadID() == 0 {
		return plainRead(src)
	}
	value := new(T)
	copyInHalves(value, src, false)
	return *value
}

// RacyCopy treats both places as shared.
func RacyCopy[T any](dst, src *T) { RacyWrite(dst, RacyRead(src)) }

// RacyClear is RacyWrite of the zero value.
func RacyClear[T any](dst *T) { RacyWrite(dst, *new(T)) }

// RacyWrite sets *dst in two steps, so that a reader can come between them.
func RacyWrite[T any](dst *T, value T) {
	if sched.ThreadID() == 0 {
		plainWrite(dst, value)
		return
	}
	src := new(T)
	*src = value
	copyInHalves(dst, src, true)
}

//go:norace
func plainRead[T any](src *T) T { return *src }

//go:norace
func plainWrite[T any](dst *T, value T) { *dst = value }

// copyInHalves cuts T in the middle or, if T is an array of entries, each entry.
// It cuts at a multiple of T's alignment, so no pointer is cut.
func copyInHalves[T any](dst, src *T, writing bool) {
	t := reflect.TypeFor[T]()
	size, align, unit := unsafe.Sizeof(*src), unsafe.Alignof(*src), unsafe.Sizeof(*src)
	if t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Struct {
		unit = t.Elem().Size()
	}
	label, shared := "racy read", unsafe.Pointer(src)
	if writing {
		label, shared = "racy write", unsafe.Pointer(dst)
	}
	pointers := pointerWords(t)
	for from, to := uintptr(0), cmp.Or(unit/align/2*align, unit); from < size; from, to = to, min(to+unit, size) {
		sched.Access(label, unsafe.Add(shared, from), to-from)
		if writing {
			sched.Wrote()
		}
		copyRange(unsafe.Pointer(dst), unsafe.Pointer(src), from, to, pointers)
	}
}

// copyRange moves pointers as pointers, so that the collector sees each one.
func copyRange(dst, src unsafe.Pointer, from, to uintptr, pointers []bool) {
	if pointers == nil {
		copy(unsafe.Slice((*byte)(dst), to)[from:], unsafe.Slice((*byte)(src), to)[from:])
		return
	}
	for offset := from; offset < to; offset += wordSize {
		d, s := unsafe.Add(dst, offset), unsafe.Add(src, offset)
		if pointers[offset/wordSize] {
			*(*unsafe.Pointer)(d) = *(*unsafe.Pointer)(s)
		} else {
			*(*uintptr)(d) = *(*uintptr)(s)
		}
	}
}

// pointerLayouts needs no lock, since only threads use it.
var pointerLayouts = map[reflect.Type][]bool{}

// pointerWords tells which words of t are pointers. It returns nil if none is.
func pointerWords(t reflect.Type) []bool {
	words, known := pointerLayouts[t]
	if !known {
		visitPointers(t, 0, func(offset uintptr) {
			if words == nil {
				words = make([]bool, t.Size()/wordSize)
			}
			words[offset/wordSize] = true
		})
		pointerLayouts[t] = words
	}
	return words
}

func visitPointers(t reflect.Type, offset uintptr, visit func(offset uintptr)) {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func, reflect.String, reflect.Slice:
		visit(offset)
	case reflect.Interface:
		visit(offset)
		visit(offset + wordSize)
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			visitPointers(t.Elem(), offset+i*t.Elem().Size(), visit)
		}
	case reflect.Struct:
		for field := range t.Fields() {
			visitPointers(field.Type, offset+field.Offset, visit)
		}
	}
}
