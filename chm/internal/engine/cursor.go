package engine

import (
	"context"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
)

// Cursor is a writer's place in the map. Lock sets it, and then one of Put, Remove
// and Release ends the write.
type Cursor struct {
	bin.Cursor
	m     *Map
	table *Table
	// With a ctx, Lock may set gaveUp and return with nothing locked.
	ctx    context.Context
	gaveUp bool
}

func (c *Cursor) aim(t *Table) { c.table, c.Scheme = t, &t.Shared.Scheme }

// Lock locks key's bin and searches it. policy says what to do about a running
// load of the key.
func (m *Map) Lock(c *Cursor, types bin.Types, key unsafe.Pointer, policy Policy) {
	for {
		t := m.root.Load()
		if t == nil {
			t = m.rootOrNew(types)
		}
		hash := t.Shared.Hash(key)
		c.m, c.Hash = m, hash
		c.aim(t)
		if h := guess(t, hash); h != nil && c.TryLock(h) || c.lockBin() {
			if c.Search(key); c.Entry == nil {
				c.vetAbsent(key, policy)
			}
			return
		}
		if c.gaveUp {
			return
		}
	}
}

// take sets c to a place that has just been locked.
func (c *Cursor) take(m *Map, t *Table, hash uint64, at bin.Place) {
	c.m, c.table, c.Hash = m, t, hash
	c.Take(&t.Shared.Scheme, at)
}

// vetAbsent follows a search under the lock that missed: the key may be loading,
// or unequal to itself.
func (c *Cursor) vetAbsent(key unsafe.Pointer, policy Policy) {
	if c.table.Shared.gen.loads.Load() != nil && policy != Ignore {
		c.meetLoad(key, policy)
	}
	if c.Scheme.Layout.Keys.Inexact {
		c.divertNaN(key)
	}
}

// lockBin locks the bin of c.Hash, wherever a resize has taken it. It reports false
// if that resize is over, and the caller must start again from the root, or if it
// gave up.
func (c *Cursor) lockBin() bool {
	for {
		b := c.table.Bin(c.Hash)
		h := b.Load()
		if h == nil {
			h = headFor(c.table, c.Hash)
		} else if node := c.table.Forwarded(h); node != nil {
			next := node.Next()
			if next == nil {
				return false
			}
			c.aim(next)
			continue
		}
		if lock := h.Lock(); !lock.TryLockAt(lock.Load()) {
			c.m.spread(c.table)
			if c.gaveUp = !c.await(h); c.gaveUp {
				return false
			}
		}
		if c.Adopt(b, h) {
			return true
		}
	}
}

// divertNaN takes the cursor of an absent key to the bin for NaN keys, if the key
// is unequal to itself.
func (c *Cursor) divertNaN(key unsafe.Pointer) {
	var nan bool
	if c.Guard(func() { nan = isNaN(c.Scheme.Layout, key) }); !nan {
		return
	}
	metNaNKey.Hit()
	nanKeys := nanKeysOf(c.table) // under the lock: see clearHead
	c.Release()
	c.aim(nanKeys)
	c.lockBin()
}

// Put stores a copy of entry, whose key is the cursor's, and unlocks.
func (c *Cursor) Put(entry unsafe.Pointer) {
	if c.Entry != nil {
		c.Replace(entry)
		c.Release()
		return
	}
	c.Insert(entry)
	c.commit(1)
}

// Remove deletes the cursor's entry and unlocks.
func (c *Cursor) Remove() {
	c.Cursor.Remove()
	c.commit(-1)
}

// Release unlocks a bin that has as many entries as before.
func (c *Cursor) Release() {
	c.Unlock()
	if c.m.resizing() { // it may have been waiting for this bin
		c.m.Resize()
	}
}

// commit unlocks a bin that has gained delta entries, and counts them.
func (c *Cursor) commit(delta int) {
	c.Unlock()
	c.m.count(c.table, delta, c.Hash, c.Mark, c.Lengthened)
}
