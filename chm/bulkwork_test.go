//go:build !chm_sched

package chm_test

import (
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestUpdateAllIsAtomicForEachKey(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		const keys = 50
		rounds := scaled(100)
		m.Insert(identities(0, keys))
		stop := meanwhile(t, tide(m, keys, 300))
		together(t, 4, func(id int) {
			for range rounds {
				if id%2 == 0 {
					m.UpdateAll(func(_, old int) int { return old + 1 })
					continue
				}
				for key := range keys {
					m.Merge(key, 1, func(old, one int) int { return old + one })
				}
			}
		})
		stop()
		for key := range keys {
			require.Equal(t, both(key+4*rounds, true), both(m.Load(key)))
		}
	})
}

func TestDeleteFuncRemovesOnlyTheValueThatItJudged(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		const stale, fresh = 0, 1
		defer meanwhile(t, func(int) { m.DeleteFunc(func(_, value int) bool { return value == stale }) })()
		for i := range scaled(20_000) {
			m.Store(i%50, stale)
			if m.Store(i%50, fresh); !both(m.Load(i % 50)).OK {
				t.Fatal("a fresh value was deleted")
			}
		}
	})
}

func TestRacingDeleteFuncsCountEachKeyOnce(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		n := scaled(5000)
		m.Insert(identities(0, n))
		var removed atomic.Int64
		together(t, 4, func(int) { removed.Add(int64(m.DeleteFunc(func(int, int) bool { return true }))) })
		assert.Equal(t, int64(n), removed.Load())
		requireContents(t, nil, m)
	})
}

func TestDeleteFuncCutShortKeepsLenExact(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		for _, exit := range abruptExits {
			m.Insert(identities(0, 100))
			want := maps.Collect(m.All())
			exit.requireEnds(t, func() {
				m.DeleteFunc(func(key, _ int) bool {
					callIf(len(want) == 63, exit.leave)
					delete(want, key)
					return true
				})
			})
			requireContents(t, want, m)
		}
	})
}

func TestComputeAllAppliesTheOpThatComesWithStop(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		calls := 0
		m.ComputeAll(func(int, int) (int, chm.Op, bool) { calls++; return 0, chm.Remove, calls == 3 })
		assert.Equal(t, min(n, 3), calls)
		assert.Equal(t, n-calls, m.Len())
		requireSound(t, m)
	})
}

func TestLoadManyFillsOnlyAsManyResultsAsKeys(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		m.Store(0, 7)
		values, found := []int{-1, -1, -1, -1}, []bool{false, true, false, true}
		assert.Equal(t, 2, m.LoadMany([]int{0, n + 1, 0}, values, found))
		assert.Equal(t, []int{7, 0, 7, -1}, values)
		assert.Equal(t, []bool{true, false, true, true}, found)
		assert.Zero(t, m.LoadMany(nil, nil, nil))
	})
}

func TestLoadManyMayOverwriteItsKeys(t *testing.T) {
	const n = 50_000
	var m chm.Map[int, int]
	keys := make([]int, n)
	for key := range keys {
		keys[key] = key
		m.Store(key, n-1-key)
	}
	assert.Equal(t, n, m.LoadMany(keys, keys, nil))
	slices.Reverse(keys)
	assert.True(t, slices.IsSorted(keys) && keys[n-1] == n-1)
}

func TestLoadManyRefusesShortResultsBeforeWriting(t *testing.T) {
	for _, m := range []*chm.Map[int, int]{{}, chm.Collect(identities(0, 5))} {
		keys, values := []int{1, 2}, []int{-1, -1}
		requirePanicMatches(t, "^chm: .*LoadMany", func() { m.LoadMany(keys, values[:1], nil) })
		requirePanicMatches(t, "^chm: .*LoadMany", func() { m.LoadMany(keys, values, []bool{}) })
		assert.Equal(t, []int{-1, -1}, values)
	}
}
