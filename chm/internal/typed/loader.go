package typed

import (
	"context"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/internal/escape"
)

// LoadOrCompute is Map.LoadOrCompute, after a Load that missed. One function serves
// chm's kind of loader and xsync's, which may cancel. One of them is not nil.
func LoadOrCompute[K, V any](m *engine.Map, key K, f func() V, cancellable func() (V, bool)) (actual V, loaded bool) {
	Require(f != nil || cancellable != nil, "LoadOrCompute: the loader is nil")
	e := Entry[K, V]{Key: key}
	escape.Contents(&e)
	t, hash, at := Locate[K, V](m, key)
	entry := escape.Hide(unsafe.Pointer(&e))
	loaded = m.LoadOrCompute(m.TryBegin(t, hash, at, entry), Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), entry,
		func(entry unsafe.Pointer) error {
			var cancel bool
			if value := &(*Entry[K, V])(entry).Value; f != nil {
				*value = f()
			} else if *value, cancel = cancellable(); cancel {
				return engine.ErrDeclined
			}
			return nil
		})
	return e.Value, loaded
}

// LoadOrComputeContext is Map.LoadOrComputeContext, after a Load that missed.
func LoadOrComputeContext[K, V any](ctx context.Context, m *engine.Map, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	Require(f != nil, "LoadOrComputeContext: the loader is nil")
	e := Entry[K, V]{Key: key}
	escape.Contents(&e)
	loaded, err = m.LoadOrComputeContext(ctx, Types[K, V](nil), escape.Hide(unsafe.Pointer(&e.Key)), escape.Hide(unsafe.Pointer(&e)),
		contextLoader[V](f))
	return e.Value, loaded, err
}

// contextLoader hands the engine a loader without allocating, as a closure would.
type contextLoader[V any] func(context.Context) (V, error)

func (f contextLoader[V]) Load(ctx context.Context, entry unsafe.Pointer) (err error) {
	*(*V)(entry), err = f(ctx) // an Entry begins with its value
	return err
}
