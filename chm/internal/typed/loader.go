package typed

import (
	"context"

	"github.com/concurrent/concurrent/chm/internal/engine"
)

// LoadOrCompute is Map.LoadOrCompute, after a Load that missed.
func LoadOrCompute[K, V any](m *engine.Map, key K, f func() V) (actual V, loaded bool) {
	Require(f != nil, "LoadOrCompute: the loader is nil")
	return LoadOrStore(m, key, f())
}

// LoadOrComputeContext is Map.LoadOrComputeContext, after a Load that missed.
func LoadOrComputeContext[K, V any](ctx context.Context, m *engine.Map, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	Require(ctx != nil, "LoadOrComputeContext: the context is nil")
	Require(f != nil, "LoadOrComputeContext: the loader is nil")
	if err := ctx.Err(); err != nil {
		return actual, false, err
	}
	value, err := f(ctx)
	if err != nil {
		return actual, false, err
	}
	actual, loaded = LoadOrStore(m, key, value)
	return actual, loaded, nil
}
