//go:build bench_chm && bench_flights

package subject

import "context"

type readThrough struct{ m table }

func (c *readThrough) get(ctx context.Context, key K, from *backend) (V, error) {
	value, _, err := c.m.LoadOrComputeContext(ctx, key, func(context.Context) (V, error) { return from.fetch() })
	return value, err
}
