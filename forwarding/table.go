// Package forwarding moves a hash table's bins to a larger or smaller table
// while readers and writers go on using it. It is a building block of chm, and
// its API may change.
//
// A table is a power-of-two array of bins, each an atomic pointer to a head of
// the client's type H. A resize gives the table a successor of twice or half
// the size and a ForwardingNode, the marker. The client moves a bin by filling
// its targets in the successor and then putting the marker in the bin, where it
// stays for good. Whoever meets the marker goes on in the successor.
//
// The work is cut into strides, which writers claim one at a time, so that no
// write waits for the whole move. Each resize has a descriptor of its own: a
// helper that sleeps through any number of later resizes can touch only the
// one that it joined.
package forwarding

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// Table is an array of bins. Its successors inherit Shared.
type Table[H, S any] struct {
	bins   *seam.Pointer[H] // the first of mask+1
	mask   uint64
	resize seam.Pointer[Resize[H, S]] // set once
	Shared S
	only   seam.Pointer[H] // the bin of a one-bin table, to save an allocation
}

// NewTable returns a table of empty bins. The count must be a power of two.
func NewTable[H, S any](bins int, shared S) *Table[H, S] {
	if bins <= 0 || bins&(bins-1) != 0 {
		panic("forwarding: the number of bins is not a power of two")
	}
	t := &Table[H, S]{mask: uint64(bins - 1), Shared: shared}
	if bins == 1 {
		t.bins = &t.only
	} else {
		t.bins = &make([]seam.Pointer[H], bins)[0]
	}
	return t
}

// Len returns the number of bins.
func (t *Table[H, S]) Len() int { return int(t.mask) + 1 }

// Bin returns the bin of a hash, or the bin with that index.
func (t *Table[H, S]) Bin(hash uint64) *seam.Pointer[H] {
	// The mask keeps the offset inside the array.
	return (*seam.Pointer[H])(unsafe.Add(unsafe.Pointer(t.bins), uintptr(hash&t.mask)*unsafe.Sizeof(t.only)))
}

// Resize returns the resize that empties t, or nil if none has begun.
func (t *Table[H, S]) Resize() *Resize[H, S] { return t.resize.Load() }

// Next returns t's successor. The caller must have met a marker in t.
func (t *Table[H, S]) Next() *Table[H, S] { return t.resize.Load().Next() }
