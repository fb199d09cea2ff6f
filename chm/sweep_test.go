//go:build !chm_sched

package chm_test

import (
	"maps"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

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
