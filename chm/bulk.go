package chm

import "iter"

// Insert stores each pair of seq, in order, as [Map.Store] does.
func (m *Map[K, V]) Insert(seq iter.Seq2[K, V]) {
	demand(seq != nil, "Insert: the sequence is nil")
	for key, value := range seq {
		m.Store(key, value)
	}
}

// Collect returns a new map with the pairs of seq. The last value for a key wins.
func Collect[K comparable, V any](seq iter.Seq2[K, V]) *Map[K, V] {
	m := New[K, V]()
	m.Insert(seq)
	return m
}

// Clone returns a new map with m's options and the entries that [Map.Range] would
// visit. Keys and values are copied as by assignment.
func (m *Map[K, V]) Clone() *Map[K, V] {
	clone := new(Map[K, V])
	m.cloneInto(clone)
	return clone
}

func (m *Map[K, V]) cloneInto(clone *Map[K, V]) {
	clone.config = m.config
	t := m.root.Load()
	if t == nil {
		return
	}
	// With the same seed, the copy's bins are filled in order.
	bins := max(binsFor[K, V](t.Shared.gen.count.sum(), t.Shared.spare), m.minBins())
	clone.root.Store(clone.newGeneration(bins, t.Shared.hasher))
	store := func(key K, value V) bool {
		clone.Store(key, value)
		return true
	}
	var s scanner[K, V]
	for s.start(m, t, 0, t.Len(), true); s.next(store) && s.each(store); {
	}
}
