//go:build bench_flights

package subject

import (
	"context"
	"sync"
	"sync/atomic"
)

func init() {
	loops["flight"] = func(subject any, b batch) (int, V) { return fly(subject.(table), b, false), b.Values[0] }
	loops["flight-cancellable"] = func(subject any, b batch) (int, V) { return fly(subject.(table), b, true), b.Values[0] }
}

// A backend answers for one key, once all the key's callers have asked. With no
// such wait the first caller would run ahead, and the others would only hit.
type backend struct {
	callers sync.WaitGroup
	calls   atomic.Int32
	value   V
}

func (b *backend) fetch() (V, error) {
	b.callers.Wait()
	b.calls.Add(1)
	return b.value, nil
}

// fly has each goroutine ask for each key, and counts the backends' calls.
func fly(m table, b batch, cancellable bool) (calls int) {
	backends := make([]backend, len(b.Keys))
	for i := range backends {
		backends[i].callers.Add(b.Goroutines)
		backends[i].value = b.Values[0]
	}
	cache := &readThrough{m: m}
	var callers sync.WaitGroup
	for range b.Goroutines {
		callers.Go(func() {
			ctx := context.Background()
			if cancellable {
				var cancel context.CancelFunc
				ctx, cancel = context.WithCancel(ctx)
				defer cancel()
			}
			for i, key := range b.Keys {
				backends[i].callers.Done()
				if value, err := cache.get(ctx, key, &backends[i]); err != nil || value != b.Values[0] {
					panic("a caller did not get the backend's value")
				}
			}
		})
	}
	callers.Wait()
	for i := range backends {
		calls += int(backends[i].calls.Load())
	}
	return calls
}
