package chm

import (
	"context"

	"github.com/concurrent/concurrent/chm/internal/typed"
)

// LoadOrCompute returns the value for key. If there is none, it calls f, stores
// the result and returns it with loaded false.
//
// f runs on the calling goroutine, with no lock held, and may use the map. That
// call of f is a load. Other callers for the key join it, and get its value with
// loaded true. If it fails, panics or calls Goexit, one of them runs its own f.
//
// While a key is loading, reads and comparisons find it absent. [Map.Store],
// [Map.Delete] and [Map.Clear] do not wait, but detach the load: its callers get
// its value, the map does not keep it, and the next miss begins a new load. Writes
// that need the value, such as [Map.Swap] and [Map.Compute], wait for it. If loads
// would wait for each other in a cycle, the call that would close it panics.
// docs/loaders.md has all the rules.
func (m *Map[K, V]) LoadOrCompute(key K, f func() V) (actual V, loaded bool) {
	return typed.Inline(func() (V, bool) {
		if value, ok := typed.Load[K, V](&m.core, key); ok {
			return value, true
		}
		return typed.LoadOrCompute(&m.core, key, f, nil)
	})
}

// LoadOrComputeContext is like [Map.LoadOrCompute] for a loader that can fail. If
// f returns an error, nothing is stored, and all the load's callers get that error.
//
// A present key is returned whatever the state of ctx. Otherwise a caller leaves
// with ctx.Err() as soon as its ctx ends, and the load goes on; its value is stored
// even if every caller has left.
//
// So if ctx can end, f runs on a goroutine of its own, and may outlive the call.
// Its context has the values of ctx but no deadline. That context is cancelled once
// the load is over, or once this caller and all who joined before it left have left;
// an error after that goes to nobody, and a remaining caller begins a new load. If f
// panics or calls Goexit, so does this caller. If this caller has left, a panic is
// printed to standard error, and the program goes on.
//
// f escapes to the heap, so on a hot path call [Map.Load] first.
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
	return typed.LoadOrCompute(&m.core, key, f, nil)
}

// LoadOrComputeContext is [Map.LoadOrComputeContext].
func (m *HashedMap[K, V]) LoadOrComputeContext(ctx context.Context, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true, nil
	}
	return typed.LoadOrComputeContext(ctx, &m.core, key, f)
}
