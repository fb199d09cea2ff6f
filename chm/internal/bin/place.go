package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// Place is what a search found. It is small enough to stay in registers, and its
// methods are the commonest writes, from lock to unlock.
type Place struct {
	Head *Head
	Mark binlock.Mark // the head's, from before the search
	// Node and Slot say where the key is. Node is nil if it is absent. In a tree,
	// Slot is its position.
	Node *Node
	Slot uint
}

// TryLock follows a search without the lock, of a head that served the table. It
// locks the bin if the search still holds: any change since, retirement included,
// would have changed the mark, except an overwrite in place, which moves nothing.
// It is generic so that it inlines anywhere.
func TryLock[P Place](p P) bool { return binlock.TryLockAt(&Place(p).Head.lock, Place(p).Mark) }

// Entry returns the entry at a locked place in a chain.
func (p Place) Entry(l *Layout) unsafe.Pointer { return l.entry(p.Node, p.Slot) }

// ReplaceAndUnlock overwrites the entry at a locked place in a chain.
func (p Place) ReplaceAndUnlock(l *Layout, entry unsafe.Pointer) {
	if l.Spare {
		l.replaceViaSpare(p.Node, p.Slot, entry)
		p.Head.unlock(l, binlock.Advancing)
	} else {
		l.replaceValue(p.Node, p.Entry(l), entry)
		p.Head.unlock(l, 0)
	}
}

// InsertAndUnlock adds a copy of entry to the locked bin, and reports whether it
// had to add a node.
func (p Place) InsertAndUnlock(s *Scheme, hash uint64, entry unsafe.Pointer) (lengthened bool) {
	if room := p.Head.tags().room(s.Layout.Spare); room != 0 {
		s.Layout.add(&p.Head.Node, room.first(), TagOf(hash), entry)
		p.Head.unlock(s.Layout, binlock.Advancing)
		return false
	}
	c := Cursor{Scheme: s, Hash: hash, Place: p}
	c.insertInOverflow(entry)
	c.Unlock()
	return c.Lengthened
}

// RemoveAndUnlock deletes the entry at a locked place in a chain.
func (p Place) RemoveAndUnlock(s *Scheme) {
	s.Layout.withdraw(p.Node, only(p.Slot))
	release := binlock.Advancing
	if p.Node != &p.Head.Node {
		p.Head.trim()
		release = p.Head.labelAt(s.Level)
	}
	p.Head.unlock(s.Layout, release)
}

func (h *Head) unlock(l *Layout, r binlock.Release) {
	if testmode.Checks && !seam.Scheduled {
		l.checkLocked(h)
	}
	h.lock.Unlock(r)
}
