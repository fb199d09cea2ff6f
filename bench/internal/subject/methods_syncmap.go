//go:build bench_syncmap && bench_methods

package subject

import "sync"

// K and V are any, so sync.Map needs no wrapper.
type table = *sync.Map

func newTable() table { return new(sync.Map) }
