package xsync

import "github.com/concurrent/concurrent/chm/internal/typed"

// LoadOrCompute returns the value for key and true if it is present. Otherwise
// it stores the result of valueFn, and returns it and false. If valueFn cancels,
// nothing is stored and the result is the zero value and false; another caller
// that was waiting then runs its own valueFn.
//
// Unlike xsync's, valueFn runs with no lock held, and may use the map. Store, Delete
// and Clear do not wait for it, and keep its result out of the map: see chm.Map's
// LoadOrCompute.
func (m *Map[K, V]) LoadOrCompute(key K, valueFn func() (newValue V, cancel bool)) (value V, loaded bool) {
	return typed.Inline(func() (V, bool) {
		if value, ok := typed.Load[K, V](m.core(), key); ok {
			return value, true
		}
		return typed.LoadOrCompute(m.core(), key, nil, valueFn)
	})
}
