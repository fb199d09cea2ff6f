package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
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
	Place
	// Entry is the key's entry, or nil. It may be read while the bin is locked.
	Entry unsafe.Pointer

	// release is what the unlock must publish.
	release binlock.Release
	// inUserCode is set between Enter and Leave.
	inUserCode bool
	// Lengthened is set once an insert has had to add a node.
	Lengthened bool
}

// TryLock locks h if it is free and is the table's bin, which its label tells.
func (c *Cursor) TryLock(h *Head) bool {
	c.Head, c.Mark, c.release = h, h.lock.Load(), 0
	if !Serves(c.Mark, c.Scheme.Level) {
		return false
	}
	Warm(h, c.Scheme.Layout.HeadSize)
	return TryLock(c.Place)
}

// Take sets c to a place that has just been locked.
func (c *Cursor) Take(s *Scheme, at Place) {
	if c.Scheme, c.Place = s, at; at.Node != nil {
		c.Entry = at.Entry(s.Layout)
	}
}

// Adopt follows the locking of h by any other means. It reports whether h is the
// head of b, and otherwise unlocks it. Only a holder of its lock takes a head out
// of its bin, so h then stays there.
//
// An empty bin is filled here, by a CAS that races only with the resize that would
// forward the bin, and with writers that have brought a head of their own.
func (c *Cursor) Adopt(b *Pointer, h *Head) bool {
	c.Head, c.Mark, c.release = h, h.lock.Load(), 0
	switch now := b.Load(); {
	case now == h:
		return true
	case now != nil:
		lockedStaleHead.Hit()
	case b.CompareAndSwap(nil, h):
		filledBin.Hit()
		c.relabel()
		return true
	default:
		lostFill.Hit()
	}
	h.lock.Unlock(0)
	return false
}

// Unlock ends the critical section.
func (c *Cursor) Unlock() { c.Head.unlock(c.Scheme.Layout, c.release) }

// moved follows a step that has filled or freed a slot.
func (c *Cursor) moved() {
	if c.release == 0 {
		c.release = binlock.Advancing
	}
}

// relabel follows a step that has changed the overflow, or the head's table.
func (c *Cursor) relabel() { c.release = c.Head.labelAt(c.Scheme.Level) }

// labelAt returns the Release that makes h a bin of the table with that level.
func (h *Head) labelAt(level Level) binlock.Release {
	return h.lock.Relabelling(uint64(level) | h.summary())
}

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
	seam.Disowned()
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
