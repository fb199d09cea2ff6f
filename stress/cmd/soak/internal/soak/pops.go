package soak

import "sync/atomic"

// runPops has each goroutine store its own keys, once each, and pop anyone's
// meanwhile, and then has them all drain the map. Each entry must come out
// exactly once, and nobody may be told that the map is empty before it is.
func runPops[K, V any](r *round, s *subject[K, V], keys int) {
	popped := make([]atomic.Bool, keys)
	pop := func(w *worker) bool {
		key, value, found := s.chm.Pop()
		w.did("Pop")
		if !found {
			return false
		}
		if i, ok := s.index(w, "Pop", key, keys); ok {
			s.version(w, "Pop", i, value, true)
			if popped[i].Swap(true) {
				w.failf("Pop gave key %d twice", s.base+i)
			}
		}
		return true
	}
	owners := r.config.Goroutines
	r.parallel("popping", owners, func(w *worker) {
		for i := w.id; i < keys && w.ok(); i += owners {
			s.Store(s.key(i), s.value(i, 1))
			w.did("Store")
			if w.oneIn(3) {
				pop(w)
			}
		}
	})
	r.parallel("popping", owners, func(w *worker) {
		for w.ok() && pop(w) {
		}
		for range s.Range { // nobody stores any more
			w.failf("Pop found nothing in a map that has entries")
			break
		}
	})
	r.alone("after popping", func(w *worker) {
		for i := range popped {
			if !popped[i].Load() {
				w.failf("key %d is gone, but no Pop gave it", s.base+i)
			}
		}
		s.audit(w, 0)
	})
}
