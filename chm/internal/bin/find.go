package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
)

// Search sets Entry to key's entry in the locked bin, or to nil.
func (c *Cursor) Search(key unsafe.Pointer) {
	if c.Scheme.Layout.Keys.Custom {
		c.Guard(func() { c.search(key) })
		return
	}
	c.search(key)
}

func (c *Cursor) search(key unsafe.Pointer) {
	l, tag := c.Scheme.Layout, TagOf(c.Hash)
	for n := &c.Head.Node; n != nil; n = n.next.Load() {
		seen := n.tags()
		for match := Candidates(seen, tag); match != 0; match = match.rest() {
			if e := l.entry(n, match.first()); l.Keys.Equal(key, l.Key(e)) {
				c.Entry, c.Node, c.Slot = e, n, match.first()
				return
			}
		}
		if Confines(c.Mark, c.Scheme.Level, tag) {
			break
		}
		if seen.isTree() {
			c.searchTree(n, key)
			return
		}
	}
	c.Entry = nil
}

// Find searches h without its lock. It sets Entry, and copies an entry that it
// finds to out. It reports false if it must be tried again. b is the bin that h
// was loaded from.
//
// A hit takes effect at the copy, which intact vouches for. If a resize had taken
// the entry away by then, it takes effect when the bin was forwarded: h was still in
// the bin when it was loaded, and the copy left behind has not changed since.
//
// A miss takes effect while the key was absent. A key that is present throughout
// stays in one node, whose every tag word shows it, or in the overflow that
// replaces that node. Only a resize takes it further, and covers detects that.
func (c *Cursor) Find(b *Pointer, h *Head, key, out unsafe.Pointer) (settled bool) {
	l, tag, mark := c.Scheme.Layout, TagOf(c.Hash), h.lock.Load()
	c.Head, c.Mark, c.release, c.Entry = h, mark, 0, nil
	for n := &h.Node; n != nil; n = n.next.Load() {
		seen := n.tags()
		for match := Candidates(seen, tag); match != 0; match = match.rest() {
			e := l.entry(n, match.first())
			if e != nil {
				l.Entries.Copy(out, e)
			}
			if !h.intact(mark, n, seen) {
				retriedRead.Hit()
				return false
			}
			if l.Keys.Equal(key, l.Key(out)) {
				c.Entry, c.Node, c.Slot = e, n, match.first()
				return true
			}
		}
		if seen.isTree() {
			if c.searchTree(n, key); c.Entry != nil {
				l.Entries.Copy(out, c.Entry)
				return true
			}
		}
	}
	return c.covers(b)
}

// covers reports whether a walk of the head, begun at the cursor's mark, saw all
// of bin b. Entries leave a head only after the bin has stopped pointing to it,
// and move from the overflow to the head only between two advances of the version.
func (c *Cursor) covers(b *Pointer) bool {
	if c.Head.lock.Unchanged(c.Mark) && b.Load() == c.Head {
		return true
	}
	retriedMiss.Hit()
	return false
}

// Places bounds the places of any bin of the table: see CopyAt.
func (s *Scheme) Places() uint64 { return limits.HeadSlots + uint64(s.longestOverflow.Load()) }

// CopyAt copies the entry at a place to out, without the lock, and reports whether
// there is one. Each entry has one place: its slot in the head, or else HeadSlots
// plus its position in the overflow.
func (s *Scheme) CopyAt(h *Head, place uint64, out unsafe.Pointer) bool {
	mark, n := h.lock.Load(), &h.Node
	seen := n.tags()
	slots := seen.used() & only(uint(place))
	if place >= limits.HeadSlots {
		for skip := place - limits.HeadSlots; ; {
			if n = n.next.Load(); n == nil {
				return false
			}
			if seen = n.tags(); seen.isTree() {
				tree := n.root().Load()
				if skip >= uint64(tree.Len()) {
					return false
				}
				s.Layout.Entries.Copy(out, tree.At(int(skip)).entry)
				return true
			}
			for slots = seen.used(); slots != 0 && skip > 0; skip-- {
				slots = slots.rest()
			}
			if slots != 0 {
				break
			}
		}
	}
	if slots == 0 {
		return false
	}
	s.Layout.copyOut(out, n, slots.first())
	return h.intact(mark, n, seen)
}
