package engine

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
)

// In these writes, key is the key of entry. types may be nil if the map has a table
// that nobody clears.

// Store stores a copy of entry.
func (m *Map) Store(types bin.Types, key, entry unsafe.Pointer) {
	var c Cursor
	m.Lock(&c, types, key, Detach)
	c.Put(entry)
}

// Swap stores a copy of entry, and copies the entry that it replaces to previous.
func (m *Map) Swap(types bin.Types, key, entry, previous unsafe.Pointer) (loaded bool) {
	var c Cursor
	m.Lock(&c, types, key, Await)
	if loaded = c.Entry != nil; loaded {
		c.Scheme.Layout.Entries.Copy(previous, c.Entry)
	}
	c.Put(entry)
	return loaded
}

// LoadOrStore stores a copy of entry, or else overwrites entry with the one present.
func (m *Map) LoadOrStore(types bin.Types, key, entry unsafe.Pointer) (loaded bool) {
	var c Cursor
	if m.Lock(&c, types, key, Await); c.Entry == nil {
		c.Put(entry)
		return false
	}
	c.Scheme.Layout.Entries.Copy(entry, c.Entry)
	c.Release()
	return true
}

// Delete removes key, and copies its entry to out. It takes no lock if the key is
// neither present nor loading. If it reports false, out may hold anything.
func (m *Map) Delete(types bin.Types, key, out unsafe.Pointer, policy Policy) (deleted bool) {
	var c Cursor
	loading := m.find(&c, types, key, out, policy)
	if c.Entry == nil && !loading {
		return false
	}
	if c.Entry == nil || !c.Upgrade() {
		if m.Lock(&c, types, key, policy); c.Entry == nil {
			c.Release()
			return false
		}
	}
	if policy != Detach { // the value is wanted, and may have been overwritten in place
		c.Scheme.Layout.Entries.Copy(out, c.Entry)
	}
	c.Remove()
	return true
}

// BeginCompute locks key's bin for a user's callback, and reports whether the key is
// present. The caller must have deferred c.Abandon.
func (m *Map) BeginCompute(c *Cursor, types bin.Types, key unsafe.Pointer) (present bool) {
	m.Lock(c, types, key, Await)
	c.Enter()
	return c.Entry != nil
}

// EndCompute applies what the callback asked for, and unlocks.
func (c *Cursor) EndCompute(op bin.Op, updated unsafe.Pointer) {
	op.Check()
	switch c.Leave(); {
	case op == bin.Update:
		c.Put(updated)
	case op == bin.Remove && c.Entry != nil:
		c.Remove()
	default:
		c.Release()
	}
}
