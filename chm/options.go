package chm

import (
	"fmt"
	"math/bits"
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

// config is fixed before the map is shared.
type config[K comparable] struct {
	minBins  int // 0 if no capacity was given
	growOnly bool
	hasher   Hasher[K]
}

// WithCapacity makes a map that holds n entries with no resize, and never shrinks
// below that size. It panics if n is negative or above [MaxCapacity]. A large map
// takes the memory for all n entries once it holds about a hundredth of them.
//
// The table has a lock for every five entries or so, and unlike one without a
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
		m.configure(Hasher[K]{}, opts)
	}
	return m
}

func (m *Map[K, V]) configure(hasher Hasher[K], opts []Option) {
	var o options
	for _, apply := range opts {
		demand(apply != nil, "an Option is nil")
		apply(&o)
	}
	m.config = &config[K]{growOnly: o.growOnly, hasher: hasher}
	if o.capacity > 0 {
		m.config.minBins = binsFor[K, V](o.capacity, needsSpare[V](m.newHasher()))
	}
	m.Clear()
}

func (m *Map[K, V]) minBins() int {
	if m.config == nil {
		return 1
	}
	return max(m.config.minBins, 1)
}

func (m *Map[K, V]) userCompare() func(a, b K) int {
	if m.config == nil {
		return nil
	}
	return m.config.hasher.Compare
}
