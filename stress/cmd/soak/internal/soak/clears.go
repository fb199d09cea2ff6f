package soak

import "sync/atomic"

const clearWrites = 5000

// runClears has one goroutine clear the map while all of them refill it, each
// with its own keys. A key must be gone if a whole Clear came after its Store,
// and must be there if no part of one did.
func runClears[K, V any](r *round, s *subject[K, V], keys int) {
	var begun, ended atomic.Int64 // counts of Clears
	stores := make([]struct {
		version                 int
		endedBefore, begunAfter int64
	}, keys)
	load := func(w *worker, i int) (present bool) {
		endedBefore, store := ended.Load(), stores[i]
		value, present := s.Load(s.key(i))
		switch version := s.version(w, "Load", i, value, present); {
		case present && version != store.version:
			w.failf("Load gave version %d of key %d; want %d", version, i, store.version)
		case present && endedBefore > store.begunAfter:
			w.failf("key %d outlived a Clear", i)
		case !present && store.version > 0 && begun.Load() == store.endedBefore:
			w.failf("key %d is gone, with no Clear since it was stored", i)
		}
		w.did("Load")
		return present
	}

	owners := r.config.Goroutines
	r.parallel("clearing", owners, func(w *worker) {
		for range 1 + clearWrites/keys {
			for i := w.id; i < keys && w.ok(); i += owners {
				load(w, i)
				store := &stores[i]
				store.version++
				store.endedBefore = ended.Load()
				s.Store(s.key(i), s.value(i, store.version))
				store.begunAfter = begun.Load()
				w.did("Store")
				if w.id == 0 && w.oneIn(1+keys/owners) {
					begun.Add(1)
					s.Clear()
					ended.Add(1)
					w.did("Clear")
				}
			}
		}
	})
	r.alone("after clearing", func(w *worker) {
		present := 0
		for i := range keys {
			if load(w, i) {
				present++
			}
		}
		s.audit(w, present)
		s.Clear()
		s.audit(w, 0)
	})
}
