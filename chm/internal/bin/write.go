package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// InitEntry copies entry, whose key is absent, to a head that nobody else can reach
// yet. It reports false if the head has no room.
func (h *Head) InitEntry(l *Layout, hash uint64, entry unsafe.Pointer) bool {
	room := h.tags().room(l.Spare)
	if room != 0 {
		l.add(&h.Node, room.first(), TagOf(hash), entry)
	}
	return room != 0
}

// Insert adds a copy of entry, whose key is absent, to the locked bin.
func (c *Cursor) Insert(entry unsafe.Pointer) {
	l, n := c.Scheme.Layout, &c.Head.Node
	if room := n.tags().room(l.Spare); room != 0 {
		c.moved()
		l.add(n, room.first(), TagOf(c.Hash), entry)
	} else {
		c.insertInOverflow(entry)
	}
}

func (c *Cursor) insertInOverflow(entry unsafe.Pointer) {
	h, l := c.Head, c.Scheme.Layout
	n := h.next.Load()
	overflow := n.len()
	c.Scheme.noteOverflow(overflow + 1)
	if overflow+h.tags().used().len() >= limits.MaxChain || h.HasTree() {
		c.Lengthened = true
		c.insertInTree(entry)
		c.relabel()
		return
	}
	for n != nil && n.tags().room(l.Spare) == 0 {
		n = n.next.Load()
	}
	if n == nil {
		addedOverflow.Hit()
		c.Lengthened = true
		n = l.newOverflow(h.next.Load())
		h.next.Store(n)
	}
	l.add(n, n.tags().free().first(), TagOf(c.Hash), entry)
	c.relabel()
}

// Replace overwrites Entry with entry, whose key is equal.
func (c *Cursor) Replace(entry unsafe.Pointer) {
	switch l := c.Scheme.Layout; {
	case c.Node.tags().isTree():
		c.moved()
		c.replaceInTree(entry)
	case l.Spare:
		c.moved()
		l.replaceViaSpare(c.Node, c.Slot, entry)
	default:
		l.replaceValue(c.Node, c.Entry, entry)
	}
}

// replaceValue takes effect at the store of the value. Publishing the tags unchanged
// orders that store after the writes that made the value, and the reader's second
// look completes the pair.
func (l *Layout) replaceValue(n *Node, old, entry unsafe.Pointer) {
	n.publish(n.tags())
	switch size := l.valueSize; {
	case l.valueIsPointer:
		seam.RacyWrite((*unsafe.Pointer)(old), *(*unsafe.Pointer)(entry))
	case size == 8:
		seam.RacyWrite((*uint64)(old), *(*uint64)(entry))
	case size == 4:
		seam.RacyWrite((*uint32)(old), *(*uint32)(entry))
	case size == 2:
		seam.RacyWrite((*uint16)(old), *(*uint16)(entry))
	case size == 1:
		seam.RacyWrite((*uint8)(old), *(*uint8)(entry))
	}
}

// replaceViaSpare takes effect when one store swaps the two tags, so readers see
// the key in exactly one slot.
func (l *Layout) replaceViaSpare(n *Node, slot uint, entry unsafe.Pointer) {
	seen, old := n.tags(), l.entry(n, slot)
	usedSpare.Hit()
	spare := seen.free().first()
	if l.Boxed {
		l.fillRecycled(n, spare, entry)
	} else {
		l.Entries.Copy(l.slot(n, spare), entry)
	}
	n.publish(seen.without(only(slot)).with(spare, seen.at(slot)))
	l.Slots.Clear(l.slot(n, 0), only(slot))
	if l.Boxed {
		// A box is recycled as a slot is, and the same second look guards it.
		l.Erase(old)
		l.boxes.Put((*box)(old))
	}
}

func (l *Layout) fillRecycled(n *Node, i uint, entry unsafe.Pointer) {
	recycled := unsafe.Pointer(l.boxes.Take())
	if recycled == nil {
		recycled = l.Entries.Allocate(Entries, 1)
	}
	l.Entries.Copy(recycled, entry)
	seam.RacyWrite((*unsafe.Pointer)(l.slot(n, i)), recycled)
}

// Remove deletes Entry.
func (c *Cursor) Remove() {
	if c.remove(); c.Node != &c.Head.Node {
		c.tidy()
	}
}

// EmptyHead deletes all the entries in the head in one step, and returns how many.
func (c *Cursor) EmptyHead() int {
	used := c.Head.tags().used()
	c.moved()
	c.Scheme.Layout.withdraw(&c.Head.Node, used)
	return used.len()
}

// remove leaves the overflow's nodes as they are.
func (c *Cursor) remove() {
	if c.moved(); c.Node.tags().isTree() {
		c.Node.root().Store(c.Node.root().Load().Delete(int(c.Slot)))
	} else {
		c.Scheme.Layout.withdraw(c.Node, only(c.Slot))
	}
}

// tidy follows deletes from the overflow.
func (c *Cursor) tidy() {
	if n := c.Head.treeNode(); n == nil {
		c.Head.trim()
	} else if c.Head.Len() < limits.MinTree || n.root().Load() == nil {
		c.untreeify(n)
	}
	c.relabel()
}
