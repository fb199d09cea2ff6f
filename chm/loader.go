package chm

import (
	"context"

	"github.com/concurrent/concurrent/chm/internal/typed"
)

// LoadOrCompute returns the value for key. If there is none, it calls f, stores
// the result and returns it with loaded false.
//
// f runs with no lock held, and for one key only one f runs at a time. Other
// callers and writers of that key wait for it; readers, other keys and Clear do
// not. f may use the map for other keys. If it writes its own key, that call
// panics; as with locks, loaders in different goroutines must not wait for each
// other in a cycle. If f panics or calls Goexit, nothing is stored, and one of
// the waiting callers runs its own f.
//
// A Clear frees the key at once: the running f's result is returned to its caller
// but not stored, and a later call runs its own f.
func (m *Map[K, V]) LoadOrCompute(key K, f func() V) (actual V, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true
	}
	return typed.LoadOrCompute(&m.core, key, f)
}

// LoadOrComputeContext is like [Map.LoadOrCompute] for a loader that can fail.
// If f returns an error, or ctx has ended by the time f returns, nothing is
// stored, and the result is the zero value with f's error or else ctx's.
//
// A present key is returned whatever the state of ctx. A caller that is waiting
// for another's loader leaves when its own ctx ends. Inside a synctest bubble, a
// caller whose ctx can end must not wait for a loader outside the bubble.
func (m *Map[K, V]) LoadOrComputeContext(ctx context.Context, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true, nil
	}
	return typed.LoadOrComputeContext(ctx, &m.core, key, f)
}

// LoadOrCompute is [Map.LoadOrCompute].
func (m *HashedMap[K, V]) LoadOrCompute(key K, f func() V) (actual V, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true
	}
	return typed.LoadOrCompute(&m.core, key, f)
}

// LoadOrComputeContext is [Map.LoadOrComputeContext].
func (m *HashedMap[K, V]) LoadOrComputeContext(ctx context.Context, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true, nil
	}
	return typed.LoadOrComputeContext(ctx, &m.core, key, f)
}
