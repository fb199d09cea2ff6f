package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// Scheme is what the bins of one table have in common.
type Scheme struct {
	Layout *Layout
	Seed   uint64
	Level  Level
	Class  keyhash.Class // the Layout's, one load nearer
	// longestOverflow is the most entries that any overflow has had.
	longestOverflow seam.Int64
}

// Hash hashes a key.
func (s *Scheme) Hash(key unsafe.Pointer) uint64 { return s.Layout.Keys.Hash(key, s.Seed) }

func (s *Scheme) noteOverflow(entries int) {
	for old := s.longestOverflow.Load(); old < int64(entries); old = s.longestOverflow.Load() {
		s.longestOverflow.CompareAndSwap(old, int64(entries))
	}
}

// Cursor is one operation's place in a bin. A write locks the head, searches,
// takes a step and unlocks.
type Cursor struct {
	Scheme *Scheme
	Hash   uint64
	Head   *Head
	// Entry is the key's entry, or nil. It may be read while the bin is locked.
	Entry unsafe.Pointer

	node   *Node // with slot, where Entry is; in a tree, slot is its position
	slot   uint
	mark   binlock.Mark // from before the lock was taken
	change change
	// inUserCode is set between Enter and Leave.
	inUserCode bool
	// Lengthened is set once an insert has had to add a node.
	Lengthened bool
}

// change says what the unlock must publish.
type change uint8

const (
	nothingMoved change = iota
	slotsChanged
	labelChanged
)

// Version returns a number that differs from one write of the bin to the next.
func (c *Cursor) Version() uint64 { return c.mark.Version() }

// TryLock locks h if it is free and is the table's bin, which its label tells.
func (c *Cursor) TryLock(h *Head) bool {
	c.Head, c.mark = h, h.lock.Load()
	return Serves(c.mark, c.Scheme.Level) && h.lock.TryLockAt(c.mark)
}

// Upgrade locks the bin in which Find has just succeeded, if nothing has moved
// since, which saves searching again.
func (c *Cursor) Upgrade() bool {
	return Serves(c.mark, c.Scheme.Level) && c.Head.lock.TryLockAt(c.mark)
}

// Adopt follows the locking of h by any other means. It reports whether h is the
// head of b, and otherwise unlocks it. Only a holder of its lock takes a head out
// of its bin, so h then stays there.
//
// An empty bin is filled here, by a CAS that races only with the resize that would
// forward the bin, and with writers that have brought a head of their own.
func (c *Cursor) Adopt(b *Pointer, h *Head) bool {
	c.Head, c.mark, c.change = h, h.lock.Load(), nothingMoved
	switch now := b.Load(); {
	case now == h:
		return true
	case now != nil:
		lockedStaleHead.Hit()
	case b.CompareAndSwap(nil, h):
		filledBin.Hit()
		c.change = labelChanged
		return true
	default:
		lostFill.Hit()
	}
	h.lock.Unlock()
	return false
}

// Unlock ends the critical section.
func (c *Cursor) Unlock() {
	if testmode.Checks && !seam.Scheduled {
		c.checkLocked()
	}
	switch h := c.Head; c.change {
	case nothingMoved:
		h.lock.Unlock()
	case slotsChanged:
		h.lock.UnlockAdvance()
	default:
		h.unlockAt(c.Scheme.Level)
	}
	c.change = nothingMoved
}

// unlockAt unlocks h as a bin of the table with that level.
func (h *Head) unlockAt(level Level) { h.lock.UnlockAs(uint64(level) | h.summary()) }

// Enter precedes a user's code under the lock. It records the goroutine, so that
// a waiter can find a cycle. The caller must have deferred Abandon.
func (c *Cursor) Enter() {
	c.inUserCode = true
	seam.PublishOwner(&c.Head.owner, uint64(seam.GoID()))
}

// Leave follows the user's code.
func (c *Cursor) Leave() {
	c.inUserCode = false
	seam.PublishOwner(&c.Head.owner, 0)
}

// Abandon unlocks the bin if the user's code has panicked or called Goexit.
func (c *Cursor) Abandon() {
	if c.inUserCode {
		abandonedLock.Hit()
		c.Leave()
		c.Unlock()
	}
}

// Guard calls f, which may hash or compare keys, under the lock.
func (c *Cursor) Guard(f func()) {
	if !c.Scheme.Layout.Keys.Custom {
		f()
		return
	}
	defer c.Abandon()
	c.Enter()
	f()
	c.Leave()
}
