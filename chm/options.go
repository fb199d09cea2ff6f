package chm

import (
	"fmt"
	"math/bits"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
	"github.com/concurrent/concurrent/internal/keyhash"
)

// MaxCapacity is the largest argument to [WithCapacity]: 2^31 entries, or 2^27
// where an int has 32 bits. A map may grow beyond it.
const MaxCapacity = 1 << (23 + bits.UintSize/8)

// Option configures a map made by [New] or [NewHashed].
type Option func(*options)

type options struct {
	capacity int
	growOnly bool
}

// WithCapacity makes a map that holds n entries with no resize, and never shrinks
// below that size. It panics if n is negative or above [MaxCapacity]. Unless n is
// small, the map takes the memory for all n entries when it is made, and again at
// each Clear.
//
// The table has a lock for every seven entries or so, and unlike one without a
// capacity it does not grow when writers collide. So for a map with many writers
// give no capacity, or one of at least a hundred.
func WithCapacity(n int) Option {
	if n < 0 || n > MaxCapacity {
		panic(fmt.Sprintf("chm: WithCapacity(%d): the capacity must be between 0 and %d", n, MaxCapacity))
	}
	return func(o *options) { o.capacity = n }
}

// WithGrowOnly makes a map whose table does not shrink when entries are deleted.
// Only [Map.Clear] gives its memory back.
func WithGrowOnly() Option {
	return func(o *options) { o.growOnly = true }
}

// New returns an empty map. With no options it is the same as a zero [Map].
func New[K comparable, V any](opts ...Option) *Map[K, V] {
	m := new(Map[K, V])
	if len(opts) > 0 {
		configure(&m.core, typed.Types[K, V](nil), nil, opts)
	}
	return m
}

func configure(m *engine.Map, types bin.Types, keys *keyhash.Keys, opts []Option) {
	var o options
	for _, apply := range opts {
		typed.Require(apply != nil, "an Option is nil")
		apply(&o)
	}
	m.Configure(types, keys, o.capacity, o.growOnly)
}
