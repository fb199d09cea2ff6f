package chm

import (
	"context"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/seam"
)

// cursor is a writer's place in the map. A write finds its key as a reader does,
// locks the head, changes the bin and unlocks.
type cursor struct {
	table *table // nil if the map has no table yet
	hash  uint64
	head  *head        // nil if the bin is empty
	mark  binlock.Mark // the head's, from before the search
	node  *node        // with slot, where the key is; nil if absent or in a tree
	slot  uint
	// loader is set if the key is reserved.
	loader *loader
	// inUserCode is set between enter and leave.
	inUserCode bool
	// crowded is set once the write has had to lengthen a chain.
	crowded bool
}

func (c *cursor) bin() *bin { return c.table.Bin(c.hash) }

// upgrade takes the lock only if the search still holds, which saves searching
// again. The mark was unlocked and the bin pointed to the head after it was
// read. Any change since, retirement included, would have advanced the version,
// except an overwrite in place, which moves nothing.
func (c *cursor) upgrade() bool {
	return c.head != nil && c.loader == nil && c.bin().Load() == c.head && c.head.lock.TryLockAt(c.mark)
}

// lock is what a writer does when upgrade fails.
func (m *Map[K, V]) lock(c *cursor, key K) (value V, ok bool) {
	value, ok, _ = m.lockContext(forever, c, key)
	return value, ok
}

// lockContext locks key's bin, once no loader has the key, and searches it. If
// ctx ends first, nothing is locked.
func (m *Map[K, V]) lockContext(ctx context.Context, c *cursor, key K) (value V, ok bool, err error) {
	if c.head != nil && c.loader == nil {
		m.spread(c.table)
	}
	for {
		if c.loader != nil {
			if err := c.loader.await(ctx); err != nil {
				return value, false, err
			}
			// A Clear may have ended the loader's generation. Nothing has
			// taken effect yet, so start again from the root.
			c.table = nil
		}
		if c.table == nil {
			m.aim(c, key)
		}
		if err := m.lockBin(ctx, c); err != nil {
			return value, false, err
		}
		if value, ok = m.searchLocked(c, key); c.loader == nil {
			return value, ok, nil
		}
		c.head.lock.Unlock()
	}
}

// aim points c at key's bin in the root table.
func (m *Map[K, V]) aim(c *cursor, key K) {
	t := m.rootOrNew()
	*c = cursor{table: t, hash: hashIn(t, key)}
}

// lockBin locks the bin of c.hash, wherever a resize has taken it. An empty bin
// gets a head that is locked from birth.
func (m *Map[K, V]) lockBin(ctx context.Context, c *cursor) error {
	for {
		b := c.bin()
		switch c.head = b.Load(); c.head {
		case nil:
			if c.head = headFor[K, V](c.table, c.hash).lockEmpty(b); c.head != nil {
				return nil
			}
		case marker:
			c.table = c.table.Next()
		default:
			if locked, err := c.head.lockIn(ctx, b); locked || err != nil {
				return err
			}
		}
	}
}

// lockEmpty locks the unused h and fills b with it. It returns nil if b is not empty.
func (h *head) lockEmpty(b *bin) *head {
	h.lock.InitLocked()
	if !b.CompareAndSwap(nil, h) {
		lostFill.Hit()
		return nil
	}
	return h
}

// lockIn locks h, and keeps the lock if h is still the head of b. Only a holder
// of the lock replaces a head, so it then stays the head.
func (h *head) lockIn(ctx context.Context, b *bin) (locked bool, err error) {
	if owner := h.meta() & ownerBits; owner != 0 && owner == selfAsOwner() {
		panic("chm: a callback wrote to the map whose lock it runs under, which would deadlock")
	}
	if !h.lock.TryLockAt(h.lock.Load()) {
		if err := h.lock.LockContext(ctx); err != nil {
			return false, err
		}
	}
	if b.Load() != h {
		lockedRetiredHead.Hit()
		h.lock.Unlock()
		return false, nil
	}
	return true, nil
}

// forever is the context of a wait that cannot fail.
var forever = context.Background()

func (m *Map[K, V]) searchLocked(c *cursor, key K) (value V, ok bool) {
	if m.userCompare() == nil {
		return m.search(c.table, c.hash, key, c)
	}
	var found cursor
	c.run(func() { value, ok = m.search(c.table, c.hash, key, &found) })
	*c = found
	return value, ok
}

func selfAsOwner() meta { return meta(seam.GoID()) << ownerShift }

// enter precedes user code under the lock. It records the goroutine, so that the
// code cannot wait for itself. The caller must have deferred abandon.
func (c *cursor) enter() {
	c.inUserCode = true
	c.head.setMeta(c.head.meta() | selfAsOwner())
}

func (c *cursor) leave() {
	c.inUserCode = false
	c.head.setMeta(c.head.meta() &^ ownerBits)
}

// abandon unlocks the bin if user code has panicked or called Goexit.
func (c *cursor) abandon() {
	if c.inUserCode {
		abandonedLock.Hit()
		c.leave()
		c.head.lock.UnlockAdvance()
	}
}

// run calls f, which may reach user code, under c's lock.
func (c *cursor) run(f func()) {
	defer c.abandon()
	c.enter()
	f()
	c.leave()
}
