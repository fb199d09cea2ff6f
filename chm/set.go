package chm

import "iter"

// Set is a set that any number of goroutines may use at once: a [Map] that spends
// no memory on values. The zero Set is empty and ready to use. A Set must not be
// copied after first use.
type Set[K comparable] struct {
	m Map[K, struct{}]
}

// Add puts key in the set, and reports whether it was absent.
func (s *Set[K]) Add(key K) bool {
	_, loaded := s.m.LoadOrStore(key, struct{}{})
	return !loaded
}

// Remove takes key out of the set, and reports whether it was present.
func (s *Set[K]) Remove(key K) bool {
	_, loaded := s.m.LoadAndDelete(key)
	return loaded
}

// Contains reports whether key is in the set.
func (s *Set[K]) Contains(key K) (ok bool) {
	_, ok = s.m.Load(key)
	return
}

// Len returns the number of keys, as [Map.Len] does.
func (s *Set[K]) Len() int { return s.m.Len() }

// All returns an iterator over the keys, with the guarantees of [Map.Range].
func (s *Set[K]) All() iter.Seq[K] { return s.m.Keys() }

// Clear removes all keys at once.
func (s *Set[K]) Clear() { s.m.Clear() }
