package bin

import (
	"math/bits"
	"unsafe"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// These are the pieces of a quick read, from which Map.Load makes its own probe.
// They are generic only so that they inline in any package: see "Inlining" in
// docs/design.md.

// TagOf takes the top of the hash, since the bottom chooses the bin.
func TagOf[U uint64](hash U) uint64 { return max(uint64(hash)>>56, minTag) }

// Candidates returns the slots that have tag. A borrow may add a slot whose tag
// differs in the lowest bit. Such a slot is in use too, as tags start at 2.
func Candidates[T Tags](t T, tag uint64) Slots {
	x := uint64(t) ^ tag*everyByte
	return Slots((x - everyByte) &^ x & highBits)
}

// First returns the lowest of some slots.
func First[S Slots](s S) uint { return uint(bits.TrailingZeros64(uint64(s))) / 8 }

// FirstLook begins a quick read. It returns the mark as if the head were unlocked,
// so that the second look fails if it is not.
func FirstLook[P *Head](h P) binlock.Mark { return binlock.Read(&(*Head)(h).lock) &^ binlock.Held }

// SecondLook reports whether no writer has overlapped a quick read.
func SecondLook[P *Head](h P, mark binlock.Mark) bool {
	return binlock.Reread(&(*Head)(h).lock) == mark
}

// TagsOf loads a node's tags.
func TagsOf[P *Node](n P) Tags { return Tags(seam.Load(&(*Node)(n).tagWord)) }

// Next returns the next node of a chain, or nil. It may be a tree's.
func Next[P *Node](n P) *Node { return (*Node)(n).next.Load() }

// Serves reports whether an unlocked head with this mark is a bin of the table
// that has this level.
func Serves[M binlock.Mark](mark M, level Level) bool { return Level(mark)&levelBits == level }

// ServesChain is Serves, and also reports that the overflow is surely not a tree.
func ServesChain[M binlock.Mark](mark M, level Level) bool {
	return (Level(mark)&(levelBits|wholeSummary) ^ level) < wholeSummary
}

// Confines is Serves, and also reports that no key with tag is in the overflow.
func Confines[M binlock.Mark](mark M, level Level, tag uint64) bool {
	return Level(mark)&(levelBits|1<<(tag%summaryBits)) == level
}

// SlotAt returns the address of slot i of n, where each has that size.
func SlotAt[P *Node](n P, i uint, size uintptr) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer((*Node)(n)), unsafe.Sizeof(Node{})+uintptr(i)*size)
}

// HeadSize returns the size of a head whose slots have that size.
func HeadSize[U uintptr](slotSize U) uintptr {
	return (unsafe.Sizeof(Head{}) + limits.HeadSlots*uintptr(slotSize) + 7) &^ 7
}
