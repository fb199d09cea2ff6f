//go:build !chm_sched

package chm_test

import (
	"maps"
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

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

// One goroutine changes a key and then, in its next callback, loads a flag. Another
// sets the flag and then loads the keys. One of them must see the other's write,
// which neither does if the change is still in the first one's store buffer.
func TestSweepShowsEachChangeBeforeItsNextCallback(t *testing.T) {
	cold, coldAt := make([]byte, 16<<20), 0
	for name, sweep := range map[string]func(m intMap, callback func()){
		"UpdateAll":  func(m intMap, f func()) { m.UpdateAll(func(int, int) int { f(); return 1 }) },
		"DeleteFunc": func(m intMap, f func()) { m.DeleteFunc(func(int, int) bool { f(); return true }) },
		"ComputeAll": func(m intMap, f func()) {
			m.ComputeAll(func(int, int) (int, chm.Op, bool) { f(); return 1, chm.Update, false })
		},
	} {
		var (
			m                       chm.Map[int, int]
			begun, flagged, checked paddedCount // each holds the number of a round
			sawChange               bool
		)
		const over = math.MaxInt64
		observer := spawn(func() {
			for round := int64(1); begun.await(round) != over; round++ {
				flagged.Store(round)
				sawChange = both(m.Load(0)) != both(0, true) || both(m.Load(1)) != both(0, true)
				checked.Store(round)
			}
		})
		// The clock only cuts the search short where the two cannot run at once.
		faults, deadline := 0, time.Now().Add(200*time.Millisecond)
		for round := int64(1); round <= 10_000 && time.Now().Before(deadline); round++ {
			m.Store(0, 0)
			m.Store(1, 0)
			calls, sawFlag := 0, false
			sweep(&m, func() {
				if calls++; calls == 2 {
					sawFlag = flagged.Load() == round
					return
				}
				begun.Store(round)
				for range round % 512 { // so that some rounds meet
					begun.Load()
				}
				// Stores leave the buffer in order, so some that miss the cache keep the change there.
				for range 16 {
					coldAt = (coldAt + 4099*64) % len(cold)
					cold[coldAt] = 1
				}
			})
			if checked.await(round); !sawFlag && !sawChange {
				faults++
			}
		}
		begun.Store(over)
		observer.join(t)
		assert.Zero(t, faults, "rounds of %s in which neither goroutine saw the other's write", name)
	}
}

// A paddedCount has a cache line to itself.
type paddedCount struct {
	_ [64]byte
	atomic.Int64
	_ [64]byte
}

// await spins until the count is at least n, and returns it.
func (c *paddedCount) await(n int64) int64 {
	for spins := 1; ; spins++ {
		if now := c.Load(); now >= n {
			return now
		}
		if spins%1024 == 0 {
			runtime.Gosched()
		}
	}
}

func TestLenKeepsUpWithASweep(t *testing.T) {
	m := chm.Collect(identities(0, 200))
	m.ComputeAll(func(_, value int) (int, chm.Op, bool) { return value, chm.Remove, m.Len() <= 180 })
	assert.Greater(t, m.Len(), 140, "the count may lag by one bin")
}
