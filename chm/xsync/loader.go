package xsync

import (
	"context"
	"errors"

	"github.com/concurrent/concurrent/chm"
)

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
