package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// Insert adds a copy of entry, whose key is absent, to the locked bin. It takes
// effect when the tag is published.
func (c *Cursor) Insert(entry unsafe.Pointer) {
	l, n := c.Scheme.Layout, &c.Head.Node
	room := n.tags().room(l.Spare)
	if room == 0 {
		if n = c.overflowFor(entry); n == nil {
			return
		}
		room = n.tags().free()
	}
	l.fill(n, room.first(), entry)
	n.publish(n.tags().with(room.first(), TagOf(c.Hash)))
	c.change = max(c.change, slotsChanged)
}

// overflowFor returns a node with room for an entry that does not fit in the head.
// If the overflow is a tree, or has to become one, it inserts the entry and
// returns nil.
func (c *Cursor) overflowFor(entry unsafe.Pointer) *Node {
	h, l := c.Head, c.Scheme.Layout
	first := h.next.Load()
	overflow := first.len()
	c.Scheme.noteOverflow(overflow + 1)
	c.change = labelChanged
	if overflow+h.tags().used().len() >= limits.MaxChain || h.HasTree() {
		c.Lengthened = true
		c.insertInTree(entry)
		return nil
	}
	for n := first; n != nil; n = n.next.Load() {
		if n.tags().room(l.Spare) != 0 {
			return n
		}
	}
	addedOverflow.Hit()
	c.Lengthened = true
	n := l.newOverflow(first)
	h.next.Store(n)
	return n
}

// Replace overwrites Entry with entry, whose key is equal.
func (c *Cursor) Replace(entry unsafe.Pointer) {
	l, n := c.Scheme.Layout, c.node
	seen := n.tags()
	if !l.Spare && !IsTree(seen) {
		// This takes effect at the store of the value. Publishing the tags unchanged
		// orders that store after the writes that made the value, and the reader's
		// second look completes the pair.
		n.publish(seen)
		l.copyValue(c.Entry, entry)
		return
	}
	c.change = max(c.change, slotsChanged)
	if IsTree(seen) {
		c.replaceInTree(entry)
		return
	}
	// This takes effect when one store swaps the two tags, so readers see the key
	// in exactly one slot.
	usedSpare.Hit()
	spare := seen.free().first()
	if l.Boxed {
		l.fillRecycled(n, spare, entry)
	} else {
		l.Entries.Copy(l.slot(n, spare), entry)
	}
	n.publish(seen.without(only(c.slot)).with(spare, seen.at(c.slot)))
	l.Slots.Clear(l.slot(n, c.slot))
	if l.Boxed {
		// A box is recycled as a slot is, and the same second look guards it.
		l.Entries.Clear(c.Entry)
		l.boxes.Put((*box)(c.Entry))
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

// Remove deletes Entry. It takes effect when the tag is withdrawn.
func (c *Cursor) Remove() {
	c.remove()
	if c.change == labelChanged {
		c.tidy()
	}
}

func (c *Cursor) remove() {
	n := c.node
	if c.change = max(c.change, slotsChanged); n != &c.Head.Node {
		c.change = labelChanged
	}
	if seen := n.tags(); IsTree(seen) {
		n.root().Store(n.root().Load().Delete(int(c.slot)))
	} else {
		n.publish(seen.without(only(c.slot)))
		c.Scheme.Layout.Slots.Clear(c.Scheme.Layout.slot(n, c.slot))
	}
}

// tidy follows deletes from the overflow.
func (c *Cursor) tidy() {
	if n := c.Head.treeNode(); n == nil {
		c.Head.trim()
	} else if c.Head.Len() < limits.MinTree || n.root().Load() == nil {
		c.untreeify(n)
	}
}
