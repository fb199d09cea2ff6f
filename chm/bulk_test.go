//go:build !chm_sched

package chm_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
)

func TestCollectKeepsTheLastValueOfAKey(t *testing.T) {
	m := chm.Collect(func(yield func(int, int) bool) { _ = yield(1, 1) && yield(2, 2) && yield(1, 3) })
	requireContents(t, map[int]int{1: 3, 2: 2}, m)
}

func TestInsertMayReadFromTheSameMap(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		spawn(func() { m.Insert(m.All()) }).join(t)
		requireIntactAndWritable(t, m, n)
	})
}

func TestCloneIsIndependentAndKeepsItsOptions(t *testing.T) {
	requireIntactAndWritable(t, new(chm.Map[int, int]).Clone(), 0)

	original := makeMap[int, int](constantHash, chm.WithGrowOnly())
	original.Insert(identities(0, 200))
	clone := cloneOf(original)
	assert.Equal(t, 200, clone.Stats().LongestBin, "the hasher")
	requireIntactAndWritable(t, clone, 200)
	assert.Zero(t, clone.Stats().Shrinks, "WithGrowOnly")
	requireIntactAndWritable(t, original, 200)
}

func TestCloneBesideWritersIsSound(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		defer meanwhile(t, tide(m, 0, 1000))()
		for range scaled(100) {
			clone := cloneOf(m)
			requireContents(t, maps.Collect(clone.All()), clone)
		}
	})
}
