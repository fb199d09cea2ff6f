// Package typecache remembers one value for each type, such as the result of
// analysing it with reflect.
package typecache

import (
	"reflect"
	"sync"
	"sync/atomic"
)

const recentBits = 8

// Cache holds a *T for each type. The zero Cache is empty.
type Cache[T any] struct {
	// recent answers in a fifth of the time that all takes, which a map of a
	// few entries would notice.
	recent [1 << recentBits]atomic.Pointer[item[T]]
	all    sync.Map // reflect.Type to *item[T]
}

type item[T any] struct {
	of    reflect.Type
	value *T
}

// Get returns the value for t, which build makes on first use. All callers get
// the same one.
func (c *Cache[T]) Get(t reflect.Type, build func(reflect.Type) *T) *T {
	const goldenRatio = 0x9e3779b97f4a7c15
	recent := &c.recent[uint64(reflect.ValueOf(t).Pointer())*goldenRatio>>(64-recentBits)]
	seen := recent.Load()
	if seen != nil && seen.of == t {
		return seen.value
	}
	found, ok := c.all.Load(t)
	if !ok {
		found, _ = c.all.LoadOrStore(t, &item[T]{t, build(t)})
	}
	// The first type keeps its place, or two could fight over the cache line.
	if seen == nil {
		recent.Store(found.(*item[T]))
	}
	return found.(*item[T]).value
}
