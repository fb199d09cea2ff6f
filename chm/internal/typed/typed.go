// Package typed joins a map's key and value types to the engine, for chm.Map,
// chm.HashedMap and xsync.Map alike.
//
// Everything here is compiled again for each kind of map, in each package that
// names it. So a function does little more than put an entry on the stack and hand
// the engine a hidden pointer to it. What will be stored goes through
// escape.Contents; a key that is only looked up stays where it is.
package typed

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/internal/escape"
)

// Entry has the value first, since Go pads a struct that ends in an empty field.
type Entry[K, V any] struct {
	Value V
	Key   K
}

// Types tells the engine about K and V. Use it as a nil pointer.
type Types[K, V any] = *bin.TypesOf[Entry[K, V], engine.First]

// Find is Load by the full search.
func Find[K, V any](m *engine.Map, key K) (value V, ok bool) {
	var e Entry[K, V]
	if m.Find(Types[K, V](nil), escape.Hide(unsafe.Pointer(&key)), escape.Hide(unsafe.Pointer(&e))) {
		return e.Value, true
	}
	return value, false
}

// Store is Map.Store.
func Store[K, V any](m *engine.Map, key K, value V) {
	e := Entry[K, V]{value, key}
	escape.Contents(&e)
	m.Store(Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), escape.Hide(unsafe.Pointer(&e)))
}

// Swap is Map.Swap, but returns missing if there was no value.
func Swap[K, V any](m *engine.Map, key K, value, missing V) (previous V, loaded bool) {
	e, old := Entry[K, V]{value, key}, Entry[K, V]{Value: missing}
	escape.Contents(&e)
	loaded = m.Swap(Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), escape.Hide(unsafe.Pointer(&e)), escape.Hide(unsafe.Pointer(&old)))
	return old.Value, loaded
}

// LoadOrStore is Map.LoadOrStore, after a Load that missed.
func LoadOrStore[K, V any](m *engine.Map, key K, value V) (actual V, loaded bool) {
	e := Entry[K, V]{value, key}
	escape.Contents(&e)
	loaded = m.LoadOrStore(Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), escape.Hide(unsafe.Pointer(&e)))
	return e.Value, loaded
}

// Delete is Map.Delete or Map.LoadAndDelete, as policy says.
func Delete[K, V any](m *engine.Map, key K, policy engine.Policy) (value V, loaded bool) {
	var e Entry[K, V]
	if m.Delete(Types[K, V](nil), escape.Hide(unsafe.Pointer(&key)), escape.Hide(unsafe.Pointer(&e)), policy) {
		return e.Value, true
	}
	return value, false
}

// lockIfEqual locks key's bin if its value is equal to want, having been told
// that it was so a moment ago. That == did not panic, so this one cannot.
func lockIfEqual[K, V any](m *engine.Map, c *engine.Cursor, key *K, want V) bool {
	m.Lock(c, Types[K, V](nil), escape.Hide(unsafe.Pointer(key)), engine.Ignore)
	if c.Entry != nil && any((*Entry[K, V])(c.Entry).Value) == any(want) {
		return true
	}
	c.Release()
	return false
}

// CompareAndSwap is Map.CompareAndSwap, after a Load that gave seen. One that
// fails at that point takes no lock.
func CompareAndSwap[K, V any](m *engine.Map, key K, seen, old, new V) (swapped bool) {
	if any(seen) != any(old) {
		return false
	}
	var c engine.Cursor
	e := Entry[K, V]{new, key}
	escape.Contents(&e)
	if swapped = lockIfEqual(m, &c, &e.Key, old); swapped {
		c.Put(escape.Hide(unsafe.Pointer(&e)))
	}
	return swapped
}

// CompareAndDelete is to Map.CompareAndDelete as CompareAndSwap is to its method.
func CompareAndDelete[K, V any](m *engine.Map, key K, seen, old V) (deleted bool) {
	if any(seen) != any(old) {
		return false
	}
	var c engine.Cursor
	if deleted = lockIfEqual(m, &c, &key, old); deleted {
		c.Remove()
	}
	return deleted
}

// Take is Map.Pop or Map.Random, given the engine's method of that name.
func Take[K, V any](m *engine.Map, take func(*engine.Map, unsafe.Pointer) bool) (key K, value V, ok bool) {
	var e Entry[K, V]
	if take(m, escape.Hide(unsafe.Pointer(&e))) {
		return e.Key, e.Value, true
	}
	return key, value, false
}
