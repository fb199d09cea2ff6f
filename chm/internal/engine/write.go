package engine

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/internal/seam"
)

// A write begins with typed.Locate, which gives a table, the key's hash and its place.
// The Try methods finish it from there without a Cursor, which would take a third of
// their time. If one reports false it has changed nothing, and the general method of
// the same purpose follows.

// TryInsert adds a copy of entry, if Locate found its key absent.
func (m *Map) TryInsert(t *Table, hash uint64, at bin.Place, entry unsafe.Pointer) bool {
	if at.Head == nil || at.Node != nil {
		return false
	}
	if l := t.Shared.Layout; isNaN(l, l.Key(entry)) || !bin.TryLock(at) {
		return false
	}
	// A load begins under the bin's lock, so only now can we tell that there is none.
	if running := t.Shared.gen.loads.Load(); running != nil && !m.isIdle(running, hash) {
		at.Head.Lock().Unlock(0)
		return false
	}
	m.count(t, 1, hash, at.Mark, at.InsertAndUnlock(&t.Shared.Scheme, hash, entry))
	return true
}

// Store stores a copy of entry, whose key is key.
func (m *Map) Store(types bin.Types, key, entry unsafe.Pointer) {
	if m.root.Load() == nil && m.storeFirst(m.Layout(types), entry) {
		return
	}
	var c Cursor
	m.Lock(&c, types, key, Detach)
	c.Put(entry)
}

// storeFirst publishes a table with its first entry, in one CAS.
func (m *Map) storeFirst(l *bin.Layout, entry unsafe.Pointer) bool {
	t := newGeneration(l, 1, seam.Rand())
	return initEntry(t, entry) && m.root.CompareAndSwap(nil, t)
}

// initEntry adds an entry with a new key to a table that nobody else can reach yet,
// which takes no atomic write. It reports false if that is not so simple.
func initEntry(t *Table, entry unsafe.Pointer) bool {
	s := &t.Shared
	hash, entries := s.Hash(s.Layout.Key(entry)), s.gen.count.base.Load()
	if int(entries) >= s.capacity || isNaN(s.Layout, s.Layout.Key(entry)) {
		return false
	}
	h := t.Bin(hash).Load()
	if h == nil {
		h = headFor(t, hash)
		h.InitLevel(s.Level)
		seam.InitPointer(t.Bin(hash), h)
	}
	if !h.InitEntry(s.Layout, hash, entry) {
		return false
	}
	seam.InitInt64(&s.gen.count.base, entries+1)
	return true
}

// isNaN reports whether key is unequal to itself. It may run a user's Equal.
func isNaN(l *bin.Layout, key unsafe.Pointer) bool { return l.Keys.Inexact && !l.Keys.Equal(key, key) }

// LoadOrStore stores a copy of entry, or else overwrites entry with the one present.
func (m *Map) LoadOrStore(types bin.Types, key, entry unsafe.Pointer) (loaded bool) {
	var c Cursor
	if m.Lock(&c, types, key, Await); c.Entry == nil {
		c.Put(entry)
		return false
	}
	types.Copy(entry, c.Entry)
	c.Release()
	return true
}

// IsAbsent reports whether a miss of Locate holds, and the key is not loading. If
// there is no table of loads now, there was none during the search.
func IsAbsent[P *Table](t P, at bin.Place) bool {
	return at.Head != nil && bin.SecondLook(at.Head, at.Mark) && (*Table)(t).Shared.gen.loads.Load() == nil
}

// TryRemove is Delete, if Locate found the key.
func (m *Map) TryRemove(t *Table, hash uint64, at bin.Place, out unsafe.Pointer, policy Policy) bool {
	if at.Node == nil || !bin.TryLock(at) {
		return false
	}
	if l := t.Shared.Layout; policy != Detach {
		l.Entries.Copy(out, at.Entry(l))
	}
	at.RemoveAndUnlock(&t.Shared.Scheme)
	m.count(t, -1, hash, at.Mark, false)
	return true
}

// Delete removes key, and copies its entry to out; under the policy Detach, or if
// there is none, out may hold anything. It takes no lock if the key is neither
// present nor loading.
func (m *Map) Delete(types bin.Types, key, out unsafe.Pointer, policy Policy) (deleted bool) {
	var c Cursor
	if loading := m.find(&c, types, key, out, policy); c.Entry == nil && !loading {
		return false
	}
	if m.Lock(&c, types, key, policy); c.Entry == nil {
		c.Release()
		return false
	}
	types.Copy(out, c.Entry)
	c.Remove()
	return true
}

// LockAt is Lock, but takes one CAS and no search if the place is still good.
func (m *Map) LockAt(c *Cursor, t *Table, hash uint64, at bin.Place, key unsafe.Pointer, policy Policy, types bin.Types) {
	if at.Head == nil || !bin.TryLock(at) {
		m.Lock(c, types, key, policy)
	} else if c.take(m, t, hash, at); c.Entry == nil {
		c.vetAbsent(key, policy)
	}
}

// BeginCompute is LockAt, for a user's callback. The caller must have deferred Abandon.
func (m *Map) BeginCompute(c *Cursor, t *Table, hash uint64, at bin.Place, key unsafe.Pointer, types bin.Types) {
	if at.Node != nil && bin.TryLock(at) {
		c.take(m, t, hash, at)
	} else {
		m.LockAt(c, t, hash, at, key, Await, types)
	}
	c.Enter()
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

// ChangeIf stores entry, or removes the cursor's if that is nil, provided that ok
// is set. Then it unlocks.
func (c *Cursor) ChangeIf(ok bool, entry unsafe.Pointer) {
	switch {
	case !ok:
		c.Release()
	case entry == nil:
		c.Remove()
	default:
		c.Put(entry)
	}
}
