package chm

import (
	"iter"

	"github.com/concurrent/concurrent/chm/internal/typed"
)

// Range calls f for each entry, in no fixed order, until f returns false.
//
// It takes no lock, and f may call any method of the map. It is not a snapshot:
// it visits no key twice, and every key that is present throughout, with a value
// that the key had at some point during the call. A key that is added or deleted
// meanwhile, by f too, may or may not be visited.
//
// It copies 64 entries at a time to the stack, and so allocates only if an entry
// is above 2 KB, keys collide enough to be kept in a tree, or the table grows
// eightfold during the call.
func (m *Map[K, V]) Range(f func(key K, value V) bool) { typed.Drive(typed.All[K, V](&m.core), f) }

// All returns an iterator over the entries, with the guarantees of [Map.Range].
func (m *Map[K, V]) All() iter.Seq2[K, V] { return typed.All[K, V](&m.core) }

// Keys returns an iterator over the keys, with the guarantees of [Map.Range].
func (m *Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) { typed.Halves[K, V](&m.core, yield, nil) }
}

// Values returns an iterator over the values, with the guarantees of [Map.Range].
func (m *Map[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) { typed.Halves[K](&m.core, nil, yield) }
}
