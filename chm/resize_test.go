//go:build !chm_sched

package chm_test

import (
	"maps"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/monitorcore"
)

// halfGrown returns a map of the keys 0 to n-1 that is part way through growing.
func halfGrown(t *testing.T) (m *chm.Map[int, int], n int) {
	m = chm.Collect(identities(0, manyStrides))
	return m, manyStrides + untilResizing(t, m, func(i int) { m.Store(manyStrides+i, manyStrides+i) })
}

// halfShrunk returns a map of the keys 0 to n-1 that is part way through shrinking.
func halfShrunk(t *testing.T) (m *chm.Map[int, int], n int) {
	m, n = halfGrown(t)
	m.Insert(identities(n, n*3/2))
	deleteKeys(m, n/3, n*3/2)
	n /= 3
	require.False(t, m.Stats().Resizing)
	return m, n - untilResizing(t, m, func(i int) { m.Delete(n - 1 - i) })
}

func TestEveryWayOfAddingGrowsAndOfRemovingShrinks(t *testing.T) {
	needFullStrides(t)
	const n = 5000
	for name, set := range setters {
		m := chm.New[int, int]()
		for key := range n {
			set(m, key, key)
		}
		assert.Greater(t, m.Stats().Bins, n/16, name)
	}
	for name, remove := range removers {
		m := chm.Collect(identities(0, n))
		for key := range n {
			remove(m, key, key)
		}
		assert.Less(t, m.Stats().Bins, n/100, name)
	}
	m := chm.Collect(identities(0, n))
	m.DeleteFunc(func(int, int) bool { return true })
	assert.Less(t, m.Stats().Bins, n/100, "DeleteFunc")
}

func TestSizeSwingingAboutAThresholdResizesLittle(t *testing.T) {
	var m chm.Map[int, int]
	resizes := func() int { stats := m.Stats(); return stats.Grows + stats.Shrinks }
	swing := func(size int) {
		before := resizes()
		for range 4 {
			m.Insert(identities(size, size+2+size/8))
			deleteKeys(&m, size, size+2+size/8)
		}
		require.LessOrEqual(t, resizes()-before, 2, "at the size %d", size)
	}
	const top = 400
	for size := range top {
		swing(size)
		m.Store(size, size)
	}
	for size := top - 1; size >= 2; size-- {
		m.Delete(size)
		swing(size)
	}
	assert.Positive(t, m.Stats().Grows)
	assert.Positive(t, m.Stats().Shrinks)
}

func TestEveryOperationWorksOnAHalfMovedTable(t *testing.T) {
	expectPaths(t, "chm: read: followed a ForwardingNode")
	for _, halfMoved := range []func(*testing.T) (*chm.Map[int, int], int){halfGrown, halfShrunk} {
		m, n := halfMoved(t)
		requireReadable(t, m, n)
		require.True(t, m.Stats().Resizing, "reads do not help")
		for range 200 {
			for _, set := range setters {
				set(m, n, n)
				require.Equal(t, both(n, true), both(m.LoadAndDelete(n)))
			}
		}
		assert.False(t, m.Stats().Resizing, "writes finish the move")
		requireContents(t, maps.Collect(identities(0, n)), m)
	}
}

func TestResizeGoesOnAroundABusyBin(t *testing.T) {
	expectPaths(t, "forwarding: busy bin deferred", "forwarding: deferred bin retried")
	// Two hashes, so that the busy key can be given a bin of its own.
	for other := uint64(1); ; other++ {
		m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 { return uint64(min(key, 1)) * other }})
		m.Insert(identities(0, 100))
		if m.Stats().LongestBin == 100 {
			continue
		}
		resume := stallCompute(t, m, 0)
		spawn(func() { m.Insert(identities(100, 1000)) }).join(t)
		require.True(t, m.Stats().Resizing)
		resume()
		m.Insert(identities(0, 2000))
		assert.Greater(t, m.Stats().Bins, 2000/16)
		requireContents(t, maps.Collect(identities(0, 2000)), m)
		return
	}
}

func TestClearDuringAResizeBringsNothingBack(t *testing.T) {
	for _, halfMoved := range []func(*testing.T) (*chm.Map[int, int], int){halfGrown, halfShrunk} {
		m, n := halfMoved(t)
		m.Clear()
		requireContents(t, nil, m)
		m.Insert(identities(n, 3*n))
		requireContents(t, maps.Collect(identities(n, 3*n)), m)
	}
}

func TestClearBesideAMoverBringsNothingBack(t *testing.T) {
	m, resume := stallMover(t, func(paused intMap, _ int) { paused.Clear() })
	resume()
	assert.LessOrEqual(t, m.Len(), 1)
	requireContents(t, maps.Collect(m.All()), m)
}

func TestTableGoesOnGrowingAfterAHelperIsPaused(t *testing.T) {
	const n = 20_000
	var others *task
	m, resume := stallMover(t, func(paused intMap, from int) {
		others = spawn(func() { paused.Insert(identities(from, n)) })
		others.requireBlocked(t)
	})
	resume()
	others.join(t)
	m.Insert(identities(0, 2*n))
	assert.Greater(t, m.Stats().Bins, 2*n/16)
	requireContents(t, maps.Collect(identities(0, 2*n)), m)
}

// stallMover fills a map until a writer that is moving bins stops in the
// hasher, and then calls during with the map and its first unused key.
func stallMover(t *testing.T, during func(m intMap, unused int)) (m intMap, resume func()) {
	var onRehash func()
	last := 0
	m = chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(key int, seed uint64) uint64 {
		if key == 0 && onRehash != nil {
			onRehash()
		}
		return (uint64(key) ^ seed) * 0x9e3779b97f4a7c15
	}})
	m.Insert(identities(0, 1000))
	resume = stall(t, func(pause func()) {
		done := make(chan struct{})
		onRehash = sync.OnceFunc(func() { close(done); pause() })
		for last = 1000; ; last++ {
			m.Store(last, last)
			select {
			case <-done:
				return
			default:
			}
		}
	})
	during(m, last+1)
	return m, resume
}

// Only speed depends on this, so nothing but the invariants would notice.
func TestHeadsAreAtHomeHoweverTheTableCameAbout(t *testing.T) {
	needFullStrides(t)
	const n = 30_000
	m := chm.Collect(identities(0, n))
	assert.NoError(t, chm.CheckInvariants(m), "grown")
	assert.NoError(t, chm.CheckInvariants(m.Clone()), "cloned")

	deleteKeys(m, n/10, n)
	require.Positive(t, m.Stats().Shrinks)
	assert.NoError(t, chm.CheckInvariants(m), "shrunk")
	m.Insert(identities(0, n))
	assert.NoError(t, chm.CheckInvariants(m), "grown again")

	m = chm.New[int, int](chm.WithCapacity(n))
	m.Insert(identities(0, n))
	assert.NoError(t, chm.CheckInvariants(m), "presized")
}

// collideWriters holds a bin until another writer has parked on it.
func collideWriters(m *chm.Map[int, int]) {
	var wg sync.WaitGroup
	m.Compute(0, func(int, bool) (int, chm.Op) {
		parks := monitorcore.ReadCounters().Parks
		wg.Go(func() { m.Store(0, 2) })
		for monitorcore.ReadCounters().Parks == parks {
			runtime.Gosched()
		}
		return 1, chm.Update
	})
	wg.Wait()
	m.Store(1, 1) // finishes a resize that was waiting for the busy bin
}

func TestCollidingWritersSpreadASmallTableUnlessItIsPresized(t *testing.T) {
	if testmode.Tiny {
		t.Skip("tiny tables do not spread")
	}
	m := chm.New[int, int]()
	for range limits.SpreadCollisions {
		collideWriters(m)
	}
	assert.Equal(t, limits.MinSharedBins, m.Stats().Bins)

	presized := chm.New[int, int](chm.WithCapacity(2))
	for range limits.SpreadCollisions {
		collideWriters(presized)
	}
	assert.Zero(t, presized.Stats().Grows)
}

func TestGrowingMapFillsEmptyBinsByCAS(t *testing.T) {
	expectPaths(t, "chm: write: filled an empty bin")
	const n = 30_000
	requireContents(t, maps.Collect(identities(0, n)), chm.Collect(identities(0, n)))
}

func TestTableCatchesUpAsSoonAsACallbackReturns(t *testing.T) {
	const n = 40_000 // so that catching up takes several strides
	for name, hold := range binHolders {
		t.Run(name, func(t *testing.T) {
			expectPaths(t, "chm: resize: caught up", "chm: resize: grew fourfold")
			m := withBusyKey(nil)
			resume := stall(t, func(pause func()) { hold(m, pause) })
			m.Insert(identities(0, n))
			require.Greater(t, m.Stats().LongestBin, 100)
			resume() // and no other write follows
			stats := m.Stats()
			assert.False(t, stats.Resizing)
			assert.Greater(t, stats.Bins, n/limits.HeadSlots)
			assert.Less(t, stats.LongestBin, 40)
			requireContents(t, maps.Collect(identities(busyKey, n)), m)
		})
	}
}
