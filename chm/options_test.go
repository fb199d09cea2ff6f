//go:build !chm_sched

package chm_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

func TestBadConstructionPanicsAtOnce(t *testing.T) {
	for _, capacity := range []int{-1, math.MinInt, math.MaxInt} {
		requirePanicMatches(t, "^chm: .*(?i:capacity)", func() { chm.New[int, int](chm.WithCapacity(capacity)) })
	}
	requirePanicMatches(t, "^chm: .*Hash", func() { chm.NewHashed[int, int](chm.Hasher[int]{}) })
}

func TestCapacityIsHeldWithNoResize(t *testing.T) {
	for n := 0; n < scaled(30_000); n += 1 + n/8 {
		m := chm.New[int, int](chm.WithCapacity(n))
		for range 2 {
			m.Insert(identities(0, n))
			stats := m.Stats()
			require.False(t, stats.Grows > 0 || stats.Shrinks > 0 || stats.Resizing, "capacity %d: %+v", n, stats)
			m.Clear()
		}
	}
}

func TestPresizedMapEmptiedByManyKeepsItsCapacity(t *testing.T) {
	needFullStrides(t)
	const capacity, goroutines, each = 1000, 16, 500
	m := chm.New[int, int](chm.WithCapacity(capacity))
	m.Store(0, 0)
	bins := m.Stats().Bins
	together(t, goroutines, func(id int) { m.Insert(identities(id*each, (id+1)*each)) })
	together(t, goroutines, func(id int) { deleteKeys(m, id*each, (id+1)*each) })
	assert.GreaterOrEqual(t, m.Stats().Bins, bins)
	assert.Positive(t, m.Stats().Shrinks)
	requireIntactAndWritable(t, m, 0)
}

func TestGrowOnlyMapNeverShrinks(t *testing.T) {
	m := chm.New[int, int](chm.WithGrowOnly())
	m.Insert(identities(0, 5000))
	bins := m.Stats().Bins
	deleteKeys(m, 0, 2500)
	m.DeleteFunc(func(int, int) bool { return true })
	assert.GreaterOrEqual(t, m.Stats().Bins, bins)
	assert.Zero(t, m.Stats().Shrinks)
}
