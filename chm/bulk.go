package chm

import (
	"iter"

	"github.com/concurrent/concurrent/chm/internal/typed"
)

// Insert stores each pair of seq, in order, as [Map.Store] does.
func (m *Map[K, V]) Insert(seq iter.Seq2[K, V]) { typed.Insert(&m.core, seq) }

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
	m.core.CloneInto(&clone.core)
	return clone
}
