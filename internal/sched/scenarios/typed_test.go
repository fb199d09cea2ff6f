//go:build chm_sched

package scenarios

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
)

// These scenarios need types of their own. Set and Add also use the map's own
// hash, whose seed the scheduler fixes.

func TestAddLosesNoUpdateWhileTheTableGrows(t *testing.T) {
	schedtest.Exhaust(t, 4, func() {
		var m chm.Map[int, int]
		var sums [2]int
		m.Store(1, 0)
		sched.Go("adder", func() { sums[0] = chm.Add(&m, 0, 1) })
		sched.Go("grower", func() {
			chm.Add(&m, 2, 1)
			sums[1] = chm.Add(&m, 0, 2)
		})
		sched.Finally(func() {
			require.Contains(sched.T, [][2]int{{1, 3}, {3, 2}}, sums)
			require.Equal(sched.T, 3, chm.Add(&m, 0, 0))
			require.NoError(sched.T, m.CheckInvariants())
		})
	})
}

func TestSetReportsEachChangeOnce(t *testing.T) {
	schedtest.Exhaust(t, 3, func() {
		var s chm.Set[int]
		var added, removed [2]bool
		s.Add(1)
		s.Add(2)
		for i := range 2 {
			sched.Go("writer", func() { added[i], removed[i] = s.Add(3), s.Remove(1) })
		}
		sched.Finally(func() {
			require.True(sched.T, added[0] != added[1] && removed[0] != removed[1], "added %v, removed %v", added, removed)
			require.Equal(sched.T, []int{2, 3}, slices.Sorted(s.All()))
			require.True(sched.T, s.Len() == 2 && s.Contains(3) && !s.Contains(1))
		})
	})
}

func TestEveryNaNIsKeptUntilDeleted(t *testing.T) {
	schedtest.Exhaust(t, 2, func() {
		m := chm.NewHashed[float64, int](chm.Hasher[float64]{Hash: func(float64, uint64) uint64 { return sched.Rand() }}, chm.WithCapacity(4))
		var removed int
		sched.Go("first", func() { m.Store(math.NaN(), 1) })
		sched.Go("second", func() { m.Store(math.NaN(), 2) })
		sched.Go("sweeper", func() { removed = m.DeleteFunc(func(float64, int) bool { return true }) })
		sched.Finally(func() {
			require.Len(sched.T, slices.Collect(m.Values()), 2-removed)
			require.NoError(sched.T, m.CheckInvariants())
		})
	})
}

// An interface is two words, and a torn one may crash whoever looks at it.
func TestInterfaceKeysAndValuesAreNeverUsedTorn(t *testing.T) {
	type large [64]int
	schedtest.Exhaust(t, 4, func() {
		m := chm.NewHashed[any, any](chm.Hasher[any]{Hash: func(any, uint64) uint64 { return 0 }})
		m.Store("key", "value")
		sched.Go("writer", func() {
			m.Delete("key")
			m.Store(large{1}, 7)
		})
		sched.GoLockFree("reader", func() {
			if v, ok := m.Load("key"); ok && v != "value" {
				sched.Failf("Load returned a value that the key never had")
			}
		})
	})
}
