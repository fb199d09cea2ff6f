package bin

import (
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// maxInline is the largest entry that sits in its slot. For a larger one, free
// slots would waste too much.
const maxInline = 48

// IsBoxed reports whether slots point to entries of this size, each in a box of
// its own. That goes for an empty entry too, behind which Go would pad a head.
func IsBoxed[U uintptr](entrySize U) bool { return entrySize-1 >= maxInline }

// Types is all that the engine needs of a map's type of entry, which is a struct
// of the value and then the key. Every copy is typed, so that the collector sees
// each pointer, and may overlap a write without a report from the race detector.
type Types interface {
	// Entry returns the type.
	Entry() reflect.Type
	// Allocate returns zeroed memory: count of something, next to each other.
	Allocate(what Allocation, count int) unsafe.Pointer
	// Copy copies one entry.
	Copy(dst, src unsafe.Pointer)
	// CopySlots copies some of the entries from src on to the same places from dst on.
	CopySlots(dst, src unsafe.Pointer, slots Slots)
	// Clear zeroes some of the entries from dst on.
	Clear(dst unsafe.Pointer, slots Slots)
}

// Allocation is something that Types can allocate.
type Allocation int

// The allocations.
const (
	Entries Allocation = iota
	Heads
	FirstHead // one head, followed by the extra of TypesOf
	overflowNode
)

// TypesOf implements Types for entries of type E, as a nil pointer. Each of its
// methods is compiled again for every kind of map, so they are few and small.
type TypesOf[E, Extra any] struct{}

// Embedding would have every method of Head compiled again for these types.
type (
	headOf[E any] struct {
		_ Head
		_ limits.HeadArray[E]
	}
	overflowOf[E any] struct {
		_ Node
		_ limits.OverflowArray[E]
	}
	firstHeadOf[E, Extra any] struct {
		_ headOf[E]
		_ Extra
	}
)

// Entry implements Types.
func (*TypesOf[E, Extra]) Entry() reflect.Type { return reflect.TypeFor[E]() }

// Allocate implements Types.
func (*TypesOf[E, Extra]) Allocate(what Allocation, count int) unsafe.Pointer {
	var e *E
	switch {
	case what == Entries || IsBoxed(unsafe.Sizeof(*e)):
		return unsafe.Pointer(unsafe.SliceData(make([]E, count)))
	case what == Heads:
		return unsafe.Pointer(unsafe.SliceData(make([]headOf[E], count)))
	case what == FirstHead:
		return unsafe.Pointer(new(firstHeadOf[E, Extra]))
	}
	return unsafe.Pointer(new(overflowOf[E]))
}

// Copy implements Types.
func (*TypesOf[E, Extra]) Copy(dst, src unsafe.Pointer) { seam.RacyCopy((*E)(dst), (*E)(src)) }

// CopySlots implements Types.
func (*TypesOf[E, Extra]) CopySlots(dst, src unsafe.Pointer, slots Slots) {
	size := unsafe.Sizeof(*(*E)(dst))
	if slots == headSlots && !IsBoxed(size) {
		seam.RacyCopy((*limits.HeadArray[E])(dst), (*limits.HeadArray[E])(src))
		return
	}
	for ; slots != 0; slots &= slots - 1 {
		offset := uintptr(First(slots)) * size
		seam.RacyCopy((*E)(unsafe.Add(dst, offset)), (*E)(unsafe.Add(src, offset)))
	}
}

// Clear implements Types.
func (*TypesOf[E, Extra]) Clear(dst unsafe.Pointer, slots Slots) {
	for ; slots != 0; slots &= slots - 1 {
		seam.RacyClear((*E)(unsafe.Add(dst, uintptr(First(slots))*unsafe.Sizeof(*(*E)(dst)))))
	}
}
