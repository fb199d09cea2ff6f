// Package typed joins a map's key and value types to the engine, for chm.Map,
// chm.HashedMap and xsync.Map alike.
//
// Everything here is compiled again for each kind of map, in each package that
// names it. So a function does little more than put an entry on the stack and hand
// the engine a hidden pointer to it. What will be stored goes through
// escape.Contents; a key that is only looked up stays where it is. A function that
// is not hot does not inline, or each method would be compiled with two copies of it.
package typed

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

// Entry has the value first, since Go pads a struct that ends in an empty field.
type Entry[K, V any] struct {
	Value V
	Key   K
}

// Types tells the engine about K and V. Use it as a nil pointer.
type Types[K, V any] = *bin.TypesOf[Entry[K, V], engine.First]

// Store is Map.Store.
func Store[K, V any](m *engine.Map, key K, value V) {
	t, hash, at := Locate[K, V](m, key)
	if size := unsafe.Sizeof(Entry[K, V]{}); unsafe.Sizeof(value) <= wordSize && !bin.IsBoxed(size) && at.Node != nil && !t.Shared.Layout.Spare {
		// Storing the very bits that are there is a read, which leaves the cache line
		// with those who share it. Sets and flags do so all the time.
		old := seam.RacyRead((*V)(bin.SlotAt(at.Node, at.Slot, size)))
		if keyhash.SameWord(unsafe.Pointer(&old), unsafe.Pointer(&value), unsafe.Sizeof(value)) && bin.SecondLook(at.Head, at.Mark) {
			return
		}
	}
	e := Entry[K, V]{value, key}
	escape.Contents(&e)
	switch entry := escape.Hide(unsafe.Pointer(&e)); {
	case at.Node != nil && bin.TryLock(at):
		if at.ReplaceAndUnlock(t.Shared.Layout, entry); t.Resize() != nil { // it may have been waiting for this bin
			m.Resize()
		}
	case !m.TryInsert(t, hash, at, entry):
		m.Store(Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), entry)
	}
}

// Swap is Map.Swap, but returns missing if there was no value.
func Swap[K, V any](m *engine.Map, key K, value, missing V) (previous V, loaded bool) {
	var c engine.Cursor
	e := Entry[K, V]{value, key}
	escape.Contents(&e)
	if previous, loaded = missing, Lock[K, V](m, &c, key, engine.Await); loaded {
		previous = (*Entry[K, V])(c.Entry).Value
	}
	c.Put(escape.Hide(unsafe.Pointer(&e)))
	return previous, loaded
}

// Lock locks key's bin, and reports whether the key is present.
func Lock[K, V any](m *engine.Map, c *engine.Cursor, key K, policy engine.Policy) (present bool) {
	t, hash, at := Locate[K, V](m, key)
	m.LockAt(c, t, hash, at, escape.Hide(unsafe.Pointer(&key)), policy, Types[K, V](nil))
	return c.Entry != nil
}

// LoadOrStore is Map.LoadOrStore, after a Load that missed.
func LoadOrStore[K, V any](m *engine.Map, key K, value V) (actual V, loaded bool) {
	t, hash, at := Locate[K, V](m, key)
	e := Entry[K, V]{value, key}
	escape.Contents(&e)
	entry := escape.Hide(unsafe.Pointer(&e))
	loaded = !m.TryInsert(t, hash, at, entry) && m.LoadOrStore(Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), entry)
	return e.Value, loaded
}

// Delete is Map.Delete or Map.LoadAndDelete, as policy says.
func Delete[K, V any](m *engine.Map, key K, policy engine.Policy) (value V, loaded bool) {
	t, hash, at := Locate[K, V](m, key)
	if at.Node == nil && engine.IsAbsent(t, at) {
		return value, false
	}
	var e Entry[K, V]
	out := escape.Hide(unsafe.Pointer(&e))
	if m.TryRemove(t, hash, at, out, policy) || m.Delete(Types[K, V](nil), escape.Hide(unsafe.Pointer(&key)), out, policy) {
		return e.Value, true
	}
	return value, false
}

// CompareAndSwap is Map.CompareAndSwap.
//
//go:noinline
func CompareAndSwap[K, V any](m *engine.Map, key K, old, new V) (swapped bool) {
	e := Entry[K, V]{new, key}
	escape.Contents(&e)
	return ChangeIfEqual(m, key, old, escape.Hide(unsafe.Pointer(&e)))
}

// ChangeIfEqual stores entry, or deletes key if that is nil, provided that key's
// value is equal to want. If it is not, that is found without a lock.
func ChangeIfEqual[K, V any](m *engine.Map, key K, want V, entry unsafe.Pointer) (changed bool) {
	if seen, ok := Load[K, V](m, key); !ok || any(seen) != any(want) {
		return false
	}
	var c engine.Cursor
	// The first == found all of want comparable, so this one cannot panic.
	changed = Lock[K, V](m, &c, key, engine.Ignore) && any((*Entry[K, V])(c.Entry).Value) == any(want)
	c.ChangeIf(changed, entry)
	return changed
}

// LoadMany is Map.LoadMany.
func LoadMany[K, V any](m *engine.Map, keys []K, values []V, found []bool) (hits int) {
	first := escape.Hide(unsafe.Pointer(unsafe.SliceData(keys)))
	engine.CheckRoom(len(keys), len(values), found)
	for i := range keys {
		if i%engine.PrefetchLen == 0 {
			m.Prefetch(first, unsafe.Sizeof(keys[0]), i, len(keys))
		}
		var ok bool
		if values[i], ok = Load[K, V](m, keys[i]); ok {
			hits++
		}
		if found != nil {
			found[i] = ok
		}
	}
	return hits
}

// Take is Map.Pop or Map.Random, given the engine's method of that name.
//
//go:noinline
func Take[K, V any](m *engine.Map, take func(*engine.Map, unsafe.Pointer) bool) (key K, value V, ok bool) {
	var e Entry[K, V]
	if take(m, escape.Hide(unsafe.Pointer(&e))) {
		return e.Key, e.Value, true
	}
	return key, value, false
}
