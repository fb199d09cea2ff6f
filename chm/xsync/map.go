// Package xsync gives [chm.Map] the names and results of the Map in
// github.com/puzpuzpuz/xsync/v4 v4.6.0, so that a program moves by changing one
// import path.
//
// Map.Stats, WithSerialResize and that module's other types (counters, queues
// and RBMutex) are not here. docs/migrating.md lists the differences in
// blocking and misuse.
package xsync

import (
	"iter"
	"unsafe"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
)

// Map is a hash map that is safe for concurrent use. The zero value is an empty
// map. A Map must not be copied after first use.
type Map[K comparable, V any] chm.Map[K, V]

// MapOf is the older name of [Map].
type MapOf[K comparable, V any] = Map[K, V]

// ComputeOp says what [Map.Compute] or [Map.ComputeRange] does with an entry.
type ComputeOp int

// Any other ComputeOp panics, and changes nothing.
const (
	CancelOp = ComputeOp(chm.Keep)   // leave the key as it is, present or not
	UpdateOp = ComputeOp(chm.Update) // store the returned value
	DeleteOp = ComputeOp(chm.Remove) // delete the key
)

// core returns the engine's map, which is all that there is in a chm.Map.
func (m *Map[K, V]) core() *engine.Map { return (*engine.Map)(unsafe.Pointer(m)) }

// Load returns the value for key, and whether it is present.
func (m *Map[K, V]) Load(key K) (value V, ok bool) {
	return typed.Inline(func() (V, bool) { return typed.Load[K, V](m.core(), key) })
}

// Store sets the value for key.
func (m *Map[K, V]) Store(key K, value V) { typed.Store(m.core(), key, value) }

// LoadOrStore returns the value for key and true if it is present. Otherwise it
// stores value, and returns it and false.
func (m *Map[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true
	}
	return typed.LoadOrStore(m.core(), key, value)
}

// LoadAndStore stores value, and returns the previous value and true. Unlike
// [chm.Map.Swap], it returns the given value and false if there was none.
func (m *Map[K, V]) LoadAndStore(key K, value V) (actual V, loaded bool) {
	return typed.Swap(m.core(), key, value, value)
}

// LoadAndDelete deletes key, and returns its value and whether it was present.
func (m *Map[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	return typed.Delete[K, V](m.core(), key, engine.Ignore)
}

// Delete deletes key.
func (m *Map[K, V]) Delete(key K) { typed.Delete[K, V](m.core(), key, engine.Detach) }

// Compute calls valueFn once, and applies its result to key atomically. ok
// reports whether key is present afterwards. actual is its value if so, and
// otherwise the value just deleted, if any.
//
// valueFn runs under a bin's lock, so it must not write to the map.
func (m *Map[K, V]) Compute(key K, valueFn func(oldValue V, loaded bool) (newValue V, op ComputeOp)) (actual V, ok bool) {
	return typed.Compute(m.core(), key, valueFn, true)
}

// ComputeRange calls f at most once for each key, and applies its result to
// that key atomically. f runs under a bin's lock, so it must not write to the map.
func (m *Map[K, V]) ComputeRange(f func(key K, value V) (newValue V, op ComputeOp)) {
	typed.ComputeAll(m.core(), func(key K, old V) (V, chm.Op, bool) {
		value, op := f(key, old)
		return value, chm.Op(op), false
	}, nil, nil)
}

// DeleteMatching deletes each entry for which f returns delete, atomically for
// each key, and returns how many it deleted. It ends after the entry for which
// f returns stop. f runs under a bin's lock, so it must not write to the map.
func (m *Map[K, V]) DeleteMatching(f func(key K, value V) (delete, stop bool)) int {
	return typed.ComputeAll(m.core(), func(key K, value V) (V, chm.Op, bool) {
		matches, stop := f(key, value)
		if matches {
			return value, chm.Remove, stop
		}
		return value, chm.Keep, stop
	}, nil, nil)
}

// Range calls f for each entry until f returns false. It holds no lock, so f
// may use the map freely, and it visits no key twice.
func (m *Map[K, V]) Range(f func(key K, value V) bool) { typed.Drive(typed.All[K, V](m.core()), f) }

// RangeRelaxed is [Map.Range], which is already lock-free.
func (m *Map[K, V]) RangeRelaxed(f func(key K, value V) bool) {
	typed.Drive(typed.All[K, V](m.core()), f)
}

// All returns [Map.Range] as an iterator.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return typed.All[K, V](m.core()) }

// AllRelaxed is [Map.All], which is already lock-free.
func (m *Map[K, V]) AllRelaxed() iter.Seq2[K, V] { return typed.All[K, V](m.core()) }

// Clear deletes every entry.
func (m *Map[K, V]) Clear() { m.core().Clear() }

// Size returns the number of entries. It is exact when no write is under way.
func (m *Map[K, V]) Size() int { return m.core().Len() }

// ToPlainMap copies the entries that [Map.Range] visits into a new built-in
// map. A nil m gives an empty map.
func ToPlainMap[K comparable, V any](m *Map[K, V]) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	plain := make(map[K]V, m.Size())
	for key, value := range m.Range {
		plain[key] = value
	}
	return plain
}
