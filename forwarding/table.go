// Package forwarding moves a hash table's bins to a larger or smaller table
// while readers and writers go on using it. It is a building block of chm, and
// its API may change.
//
// A table is a power-of-two array of bins, each an atomic pointer to a head of
// the client's type H. A resize gives the table a successor of twice or half
// the size. The client moves a bin by filling its targets in the successor and
// then putting its ForwardingNode, the marker, in the bin, where it stays for
// good. Whoever meets the marker goes on in the successor.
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

// Table is an array of bins.
type Table[H, S any] struct {
	bins   *seam.Pointer[H] // the first of mask+1
	mask   uint64
	resize seam.Pointer[Resize[H, S]] // set once
	// Shared is the client's, and is fixed before others can reach the table.
	Shared S
}

// NewTable returns a table of the given bins, whose count must be a power of two.
func NewTable[H, S any](bins []seam.Pointer[H]) *Table[H, S] {
	if len(bins) == 0 || len(bins)&(len(bins)-1) != 0 {
		panic("forwarding: the number of bins is not a power of two")
	}
	return &Table[H, S]{bins: &bins[0], mask: uint64(len(bins) - 1)}
}

// Len returns the number of bins.
func (t *Table[H, S]) Len() int { return int(t.mask) + 1 }

// AtLeast is t.Len() >= bins, in one instruction less.
func (t *Table[H, S]) AtLeast(bins uint64) bool { return t.mask >= bins-1 }

// Bin returns the bin of a hash, or the bin with that index.
func (t *Table[H, S]) Bin(hash uint64) *seam.Pointer[H] {
	// The mask keeps the offset inside the array.
	return (*seam.Pointer[H])(unsafe.Add(unsafe.Pointer(t.bins), uintptr(hash&t.mask)*unsafe.Sizeof(*t.bins)))
}

// Resize returns the resize that empties t, or nil if none has begun.
func (t *Table[H, S]) Resize() *Resize[H, S] { return t.resize.Load() }

// Next returns t's successor. The caller must have met a marker in t.
func (t *Table[H, S]) Next() *Table[H, S] { return &t.resize.Load().next }
