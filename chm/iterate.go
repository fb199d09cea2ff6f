package chm

import "iter"

// Range calls f for each entry, in no fixed order, until f returns false.
//
// It takes no lock, and f may call any method of the map. It is not a snapshot:
// it visits no key twice, and every key that is present throughout, with a value
// that the key had at some point during the call. A key that is added or deleted
// meanwhile, by f too, may or may not be visited.
//
// It copies 64 entries at a time to the stack, and so allocates only if an entry
// is above 2 KB, or the table grows eightfold during the call.
func (m *Map[K, V]) Range(f func(key K, value V) bool) { drive(m.All(), f) }

// drive lets Range inline: the compiler charges less for a call of a parameter.
func drive[K, V any](seq iter.Seq2[K, V], yield func(K, V) bool) { seq(yield) }

// All returns an iterator over the entries, with the guarantees of [Map.Range].
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	// The compiler inlines this function at its call, and yield into each's loop.
	return func(yield func(K, V) bool) {
		if m.root.Load() == nil {
			return
		}
		var s scanner[K, V]
		for s.startAnywhere(m); s.next(yield) && s.each(yield); {
		}
	}
}

// Keys returns an iterator over the keys, with the guarantees of [Map.Range].
func (m *Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) { m.Range(func(key K, _ V) bool { return yield(key) }) }
}

// Values returns an iterator over the values, with the guarantees of [Map.Range].
func (m *Map[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) { m.Range(func(_ K, value V) bool { return yield(value) }) }
}
