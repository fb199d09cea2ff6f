// Package forwarding moves a hash table's bins to a larger or smaller table
// while readers and writers go on using it. It is a building block of chm, and
// its API may change.
//
// A table is a power-of-two array of bins, each an atomic pointer to a head of
// the client's type H. A resize gives the table a successor, and a ForwardingNode
// that leads to it. The client moves a bin by filling its targets in the
// successor and then putting the ForwardingNode in the bin, where it stays for
// good. Whoever meets it goes on in the successor.
//
// The work is cut into strides, which writers claim one at a time, so that no
// write waits for the whole move. Each resize has a descriptor of its own: a
// helper that sleeps through any number of later resizes can touch only the
// one that it joined.
//
// When a resize is over its ForwardingNode leads nowhere, or a goroutine that
// paused in an old table would keep every later one alive. Such a latecomer
// starts again from the client's current table.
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
	// Shared is the client's.
	Shared S
}

// Node is the ForwardingNode. In a bin it looks like a zero head, so that a
// reader who finds its key need not test for it.
type Node[H, S any] struct {
	head H
	next seam.Pointer[Table[H, S]]
}

// Head returns what a forwarded bin points to.
func (n *Node[H, S]) Head() *H { return &n.head }

// Next returns the successor table, or nil before it is ready and after the
// resize is over.
func (n *Node[H, S]) Next() *Table[H, S] { return n.next.Load() }

// Init gives a new table its bins, whose count must be a power of two.
func (t *Table[H, S]) Init(bins []seam.Pointer[H]) {
	if len(bins) == 0 || len(bins)&(len(bins)-1) != 0 {
		panic("forwarding: the number of bins is not a power of two")
	}
	t.bins, t.mask = &bins[0], uint64(len(bins)-1)
}

// Len returns the number of bins.
func (t *Table[H, S]) Len() int { return int(t.mask) + 1 }

// Mask returns the bits of a hash that choose its bin.
func (t *Table[H, S]) Mask() uint64 { return t.mask }

// Bin returns the bin of a hash, or the bin with that index.
func (t *Table[H, S]) Bin(hash uint64) *seam.Pointer[H] {
	// The mask keeps the offset inside the array.
	return (*seam.Pointer[H])(unsafe.Add(unsafe.Pointer(t.bins), uintptr(hash&t.mask)*unsafe.Sizeof(*t.bins)))
}

// Bins returns all the bins.
func (t *Table[H, S]) Bins() []seam.Pointer[H] { return unsafe.Slice(t.bins, t.mask+1) }

// Resize returns the resize that empties t, or nil if none has begun.
func (t *Table[H, S]) Resize() *Resize[H, S] { return t.resize.Load() }

// Forwarded returns the ForwardingNode if that is what h, loaded from a bin of t,
// is. Otherwise it returns nil.
func (t *Table[H, S]) Forwarded(h *H) *Node[H, S] {
	if r := t.resize.Load(); r != nil && h == &r.head {
		return &r.Node
	}
	return nil
}
