//go:build !chm_sched

package monitorcore_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/monitorcore"
)

var modes = []monitorcore.Mode{monitorcore.ModeLightweight, monitorcore.ModeLegacy, monitorcore.ModeMonitor, monitorcore.ModeBiased}

func touch(m *monitorcore.ClassMonitor) { m.Do(func() {}) }

func TestMonitorIsOneWord(t *testing.T) {
	assert.EqualValues(t, 8, unsafe.Sizeof(monitorcore.Monitor{}))
}

func TestEachModeGoesThroughItsOwnStates(t *testing.T) {
	const unlocked, biased, thin, inflated = monitorcore.Unlocked, monitorcore.Biased, monitorcore.Thin, monitorcore.Inflated
	want := map[monitorcore.Mode][]monitorcore.State{
		// new, locked, hashed while locked, unlocked, waited on, idle again
		monitorcore.ModeLightweight: {unlocked, thin, thin, unlocked, inflated, unlocked},
		monitorcore.ModeLegacy:      {unlocked, thin, inflated, unlocked, inflated, unlocked},
		monitorcore.ModeMonitor:     {inflated, inflated, inflated, inflated, inflated, inflated},
		monitorcore.ModeBiased:      {biased, biased, thin, unlocked, inflated, unlocked},
	}
	for _, mode := range modes {
		synctest.Test(t, func(t *testing.T) {
			m := newMonitor(mode)
			var states []monitorcore.State
			for _, step := range []func(){
				func() {}, m.Lock, func() { m.IdentityHash() }, m.Unlock,
				func() { go m.Do(m.Wait) }, func() { m.Do(m.Notify) },
			} {
				step()
				synctest.Wait()
				states = append(states, m.Inspect().State)
			}
			assert.Equal(t, want[mode], states, mode)
		})
	}
}

func TestIdentityHashSurvivesEveryState(t *testing.T) {
	for _, mode := range modes {
		synctest.Test(t, func(t *testing.T) {
			m := newMonitor(mode)
			hash := m.IdentityHash()
			check := func() { assert.Equal(t, hash, m.IdentityHash(), mode) }
			m.Do(check)
			go m.Do(m.Wait)
			synctest.Wait()
			check()
			repeat(pastOverflow, m.Lock)
			elsewhere(check)
			m.Notify()
			repeat(pastOverflow, m.Unlock)
			synctest.Wait()
			check()
			requireIdle(t, m)
		})
	}
}

func TestIdentityHashSurvivesStackGrowth(t *testing.T) {
	var grow func(depth int) byte
	grow = func(depth int) byte {
		var frame [1024]byte
		if depth > 0 {
			frame[depth] = grow(depth - 1)
		}
		return frame[depth/2]
	}
	elsewhere(func() {
		var m monitorcore.Monitor
		hash := m.IdentityHash()
		grow(1000)
		assert.Equal(t, hash, m.IdentityHash())
	})
}

func TestIdentityHashesDiffer(t *testing.T) {
	monitors := make([]monitorcore.Monitor, 1000)
	hashes := map[uint32]bool{}
	for i := range monitors {
		hashes[monitors[i].IdentityHash()] = true
	}
	assert.Greater(t, len(hashes), 990)
}

func TestBiasIsRevokedToUnlockedOrToThin(t *testing.T) {
	before := monitorcore.ReadCounters().Revocations
	idle := newMonitor(monitorcore.ModeBiased)
	touch(idle)
	assert.Equal(t, monitorcore.Snapshot{State: monitorcore.Biased, Owner: seam.GoID()}, idle.Inspect())
	elsewhere(func() { touch(idle) })
	assert.Equal(t, monitorcore.Snapshot{}, idle.Inspect())

	held := newMonitor(monitorcore.ModeBiased)
	repeat(2, held.Lock)
	elsewhere(func() { assert.False(t, held.TryLock()) })
	assert.Equal(t, monitorcore.Snapshot{State: monitorcore.Thin, Owner: seam.GoID(), Depth: 2}, held.Inspect())
	repeat(2, held.Unlock)
	assert.Equal(t, before+2, monitorcore.ReadCounters().Revocations)
}

// handOver biases monitors toward another goroutine, then locks them here, one
// at a time until done.
func handOver(t *testing.T, class *monitorcore.Class, done func(monitorcore.Counters) bool) (untouched []*monitorcore.ClassMonitor) {
	t.Helper()
	for range 50 {
		untouched = append(untouched, class.NewMonitor())
	}
	elsewhere(func() {
		for _, m := range untouched {
			touch(m)
		}
	})
	for !done(monitorcore.ReadCounters()) {
		require.NotEmpty(t, untouched)
		touch(untouched[0])
		untouched = untouched[1:]
	}
	return untouched
}

func TestClassRebiasesAndThenGivesUp(t *testing.T) {
	class := monitorcore.NewClass(monitorcore.ModeBiased)
	held, unused := class.NewMonitor(), class.NewMonitor()
	held.Lock()
	before := monitorcore.ReadCounters()

	rest := handOver(t, class, func(c monitorcore.Counters) bool { return c.BulkRebiases > before.BulkRebiases })
	revocations := monitorcore.ReadCounters().Revocations
	for _, m := range append(rest, held) {
		touch(m)
		assert.Equal(t, monitorcore.Biased, m.Inspect().State)
		assert.Equal(t, seam.GoID(), m.Inspect().Owner)
	}
	assert.Equal(t, revocations, monitorcore.ReadCounters().Revocations)

	rest = handOver(t, class, func(c monitorcore.Counters) bool { return c.BulkRevocations > before.BulkRevocations })
	held.Unlock()
	for _, m := range append(rest, held, unused, class.NewMonitor()) {
		touch(m)
		assert.Equal(t, monitorcore.Snapshot{}, m.Inspect())
	}
}

func TestClassForgetsOldRevocations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		class := monitorcore.NewClass(monitorcore.ModeBiased)
		for range 3 {
			before := monitorcore.ReadCounters()
			handOver(t, class, func(c monitorcore.Counters) bool { return c.BulkRebiases > before.BulkRebiases })
			assert.Equal(t, before.BulkRevocations, monitorcore.ReadCounters().BulkRevocations)
			time.Sleep(time.Minute)
		}
	})
}

// This is the test of the real fence: the owner is busy with plain stores when
// the revoker comes.
func TestRevocationKeepsExclusionAgainstABusyOwner(t *testing.T) {
	const rounds = 500
	for range 500 {
		m, count := newMonitor(monitorcore.ModeBiased), 0
		work := func() { repeat(rounds, func() { m.Do(func() { count++ }) }) }
		var wg sync.WaitGroup
		wg.Go(work)
		for m.Inspect() == (monitorcore.Snapshot{State: monitorcore.Biased}) {
			seam.Yield()
		}
		work()
		wg.Wait()
		require.Equal(t, 2*rounds, count)
	}
}
