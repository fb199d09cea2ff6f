//go:build bench_xsync && bench_flights

package subject

import (
	"context"

	"golang.org/x/sync/singleflight"
)

type readThrough struct {
	m       table
	flights singleflight.Group
}

func (c *readThrough) get(ctx context.Context, key K, from *backend) (value V, err error) {
	if value, ok := c.m.Load(key); ok {
		return value, nil
	}
	fetch := func() (any, error) {
		if value, ok := c.m.Load(key); ok { // a flight may have ended since the miss
			return value, nil
		}
		value, err := from.fetch()
		if err == nil {
			c.m.Store(key, value)
		}
		return value, err
	}
	var result singleflight.Result
	if ctx.Done() == nil {
		result.Val, result.Err, _ = c.flights.Do(key, fetch)
	} else {
		select {
		case result = <-c.flights.DoChan(key, fetch):
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	return result.Val.(V), result.Err
}
