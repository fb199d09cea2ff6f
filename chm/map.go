package chm

import (
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
)

// Map is a hash map that any number of goroutines may use at once. The zero Map
// is empty and ready to use. A Map must not be copied after first use.
//
// Map[any, any] behaves as [sync.Map] does, method for method. Each operation on
// a single key takes effect at one instant, and a write happens before any read
// that observes it. As in a built-in map, a key that is not comparable panics,
// and one that is unequal to itself, such as a NaN, is never found again.
type Map[K comparable, V any] struct {
	_    [0]*typed.Entry[K, V] // so that one kind of map does not convert to another
	core engine.Map
}

// Store sets the value for key. It detaches a running load of the key: see
// [Map.LoadOrCompute].
func (m *Map[K, V]) Store(key K, value V) { typed.Store(&m.core, key, value) }

// Swap sets the value for key. It returns the previous value, and whether there
// was one.
func (m *Map[K, V]) Swap(key K, value V) (previous V, loaded bool) {
	return typed.Swap(&m.core, key, value, previous)
}

// LoadOrStore returns the value for key and true if there is one, without taking
// a lock. Otherwise it stores value, and returns it and false.
func (m *Map[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true
	}
	return typed.LoadOrStore(&m.core, key, value)
}

// Delete removes key, and detaches a running load of it. It takes no lock if there
// is neither.
func (m *Map[K, V]) Delete(key K) { typed.Delete[K, V](&m.core, key, engine.Detach) }

// LoadAndDelete removes key. It returns the value, and whether there was one.
func (m *Map[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	return typed.Delete[K, V](&m.core, key, engine.Await)
}

// CompareAndSwap sets the value for key to new if it is present and equal to
// old, and reports whether it did. It compares as == does on interfaces, and so
// panics if both values have the same type and that type is not comparable.
func (m *Map[K, V]) CompareAndSwap(key K, old, new V) (swapped bool) {
	return typed.CompareAndSwap(&m.core, key, old, new)
}

// CompareAndDelete removes key if its value is equal to old, and reports whether
// it did. It compares as [Map.CompareAndSwap] does.
func (m *Map[K, V]) CompareAndDelete(key K, old V) (deleted bool) {
	return typed.ChangeIfEqual(&m.core, key, old, nil)
}

// Clear removes all entries at once. It waits for no writer and no loader.
func (m *Map[K, V]) Clear() { m.core.Clear() }

// Len returns the number of entries. It is exact while no write is in progress,
// and otherwise a close estimate that is never negative.
func (m *Map[K, V]) Len() int { return m.core.Len() }

// Random returns some entry, with all about equally likely. It reports false only
// if no entry stayed present during the call. It takes no lock.
//
// It takes constant time on average, unless [WithCapacity] or [WithGrowOnly] keeps
// the table mostly empty, or a poor hash keeps the keys in few bins.
func (m *Map[K, V]) Random() (key K, value V, ok bool) {
	return typed.Take[K, V](&m.core, (*engine.Map).Random)
}

// Pop removes some entry and returns it, so that each goes to one caller. It
// reports false only if no entry stayed present during the call. Emptying a map
// with Pop takes about linear time. It does not choose evenly: see [Map.Random].
func (m *Map[K, V]) Pop() (key K, value V, ok bool) {
	return typed.Take[K, V](&m.core, (*engine.Map).Pop)
}
