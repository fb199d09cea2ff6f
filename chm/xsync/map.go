// Package xsync gives [chm.Map] the names and results of the Map in
// github.com/puzpuzpuz/xsync/v4 v4.6.0, so that a program moves by changing one
// import path.
//
// Map.Stats, WithSerialResize and that module's other types (counters, queues
// and RBMutex) are not here. docs/migrating.md lists the differences in
// blocking and misuse.
package xsync

import (
	"context"
	"errors"
	"iter"

	"github.com/concurrent/concurrent/chm"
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

// Load returns the value for key, and whether it is present.
func (m *Map[K, V]) Load(key K) (value V, ok bool) {
	// Returning the call directly would pass the compiler's budget for inlining.
	value, ok = (*chm.Map[K, V])(m).Load(key)
	return
}

// Store sets the value for key.
func (m *Map[K, V]) Store(key K, value V) {
	(*chm.Map[K, V])(m).Store(key, value)
}

// LoadOrStore returns the value for key and true if it is present. Otherwise it
// stores value, and returns it and false.
func (m *Map[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	return (*chm.Map[K, V])(m).LoadOrStore(key, value)
}

// LoadAndStore stores value, and returns the previous value and true. Unlike
// [chm.Map.Swap], it returns the given value and false if there was none.
func (m *Map[K, V]) LoadAndStore(key K, value V) (actual V, loaded bool) {
	if actual, loaded = (*chm.Map[K, V])(m).Swap(key, value); !loaded {
		actual = value
	}
	return actual, loaded
}

// LoadAndDelete deletes key, and returns its value and whether it was present.
func (m *Map[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	return (*chm.Map[K, V])(m).LoadAndDelete(key)
}

// Delete deletes key.
func (m *Map[K, V]) Delete(key K) {
	(*chm.Map[K, V])(m).Delete(key)
}

var errCancelled = errors.New("xsync: the loader cancelled")

// LoadOrCompute returns the value for key and true if it is present. Otherwise
// it stores the result of valueFn, and returns it and false. If valueFn cancels,
// nothing is stored and the result is the zero value and false.
//
// valueFn runs with no lock held, as in [chm.Map.LoadOrCompute]: only other
// writers of key wait for it.
func (m *Map[K, V]) LoadOrCompute(key K, valueFn func() (newValue V, cancel bool)) (value V, loaded bool) {
	if value, loaded = m.Load(key); loaded {
		return value, true // a hit pays for no closure and no context
	}
	value, loaded, _ = (*chm.Map[K, V])(m).LoadOrComputeContext(context.Background(), key, func(context.Context) (V, error) {
		if value, cancel := valueFn(); !cancel {
			return value, nil
		}
		return *new(V), errCancelled
	})
	return value, loaded
}

// Compute calls valueFn once, and applies its result to key atomically. ok
// reports whether key is present afterwards. actual is its value if so, and
// otherwise the value just deleted, if any.
//
// valueFn runs under a bin's lock, so it must not write to the map.
func (m *Map[K, V]) Compute(key K, valueFn func(oldValue V, loaded bool) (newValue V, op ComputeOp)) (actual V, ok bool) {
	var previous V
	actual, ok = (*chm.Map[K, V])(m).Compute(key, func(old V, loaded bool) (V, chm.Op) {
		previous = old
		value, op := valueFn(old, loaded)
		return value, chm.Op(op)
	})
	if !ok {
		return previous, false
	}
	return actual, true
}

// ComputeRange calls f at most once for each key, and applies its result to
// that key atomically. f runs under a bin's lock, so it must not write to the map.
func (m *Map[K, V]) ComputeRange(f func(key K, value V) (newValue V, op ComputeOp)) {
	(*chm.Map[K, V])(m).ComputeAll(func(key K, old V) (V, chm.Op, bool) {
		value, op := f(key, old)
		return value, chm.Op(op), false
	})
}

// DeleteMatching deletes each entry for which f returns delete, atomically for
// each key, and returns how many it deleted. It ends after the entry for which
// f returns stop. f runs under a bin's lock, so it must not write to the map.
func (m *Map[K, V]) DeleteMatching(f func(key K, value V) (delete, stop bool)) int {
	deleted := 0
	(*chm.Map[K, V])(m).ComputeAll(func(key K, value V) (V, chm.Op, bool) {
		matches, stop := f(key, value)
		if !matches {
			return value, chm.Keep, stop
		}
		deleted++
		return value, chm.Remove, stop
	})
	return deleted
}

// Range calls f for each entry until f returns false. It holds no lock, so f
// may use the map freely, and it visits no key twice.
func (m *Map[K, V]) Range(f func(key K, value V) bool) {
	(*chm.Map[K, V])(m).Range(f)
}

// RangeRelaxed is [Map.Range], which is already lock-free.
func (m *Map[K, V]) RangeRelaxed(f func(key K, value V) bool) {
	(*chm.Map[K, V])(m).Range(f)
}

// All returns [Map.Range] as an iterator.
func (m *Map[K, V]) All() iter.Seq2[K, V] { return m.Range }

// AllRelaxed is [Map.All], which is already lock-free.
func (m *Map[K, V]) AllRelaxed() iter.Seq2[K, V] { return m.Range }

// Clear deletes every entry.
func (m *Map[K, V]) Clear() { (*chm.Map[K, V])(m).Clear() }

// Size returns the number of entries. It is exact when no write is under way.
func (m *Map[K, V]) Size() int { return (*chm.Map[K, V])(m).Len() }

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
