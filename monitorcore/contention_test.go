//go:build !chm_sched

package monitorcore_test

import (
	"context"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/anylock"
	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/monitorcore"
)

// Under -race this also shows that guarded data draws no report.
func TestContendersExcludeEachOther(t *testing.T) {
	const goroutines, rounds = 8, 2000
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		l, count := newLock(), 0
		var wg sync.WaitGroup
		for range goroutines {
			wg.Go(func() {
				for i := range rounds {
					l.Lock()
					seen := count
					if i%100 == 0 {
						runtime.Gosched()
					}
					l.Do(func() { count = seen + 1 })
					l.Unlock()
				}
			})
		}
		wg.Wait()
		assert.Equal(t, goroutines*rounds, count)
		requireIdle(t, l)
	})
}

// The owner counts re-entries with plain stores into the word that contenders
// are updating atomically.
func TestReentryLosesNoContendersBit(t *testing.T) {
	var (
		m    monitorcore.Monitor
		done atomic.Bool
		wg   sync.WaitGroup
	)
	m.Lock()
	wg.Go(func() {
		defer done.Store(true)
		for range 500 {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Microsecond)
			assert.ErrorIs(t, m.LockContext(ctx), context.DeadlineExceeded)
			cancel()
		}
	})
	wg.Go(func() { m.Do(func() {}) })
	for !done.Load() {
		repeat(100, m.Lock)
		repeat(100, m.Unlock)
	}
	require.Equal(t, 1, m.Inspect().Depth)
	m.Unlock()
	wg.Wait()
	requireIdle(t, &m)
}

func TestManyShortTimedAcquiresOfAHeldLockAllEnd(t *testing.T) {
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		l := newLock()
		var wg sync.WaitGroup
		l.Lock()
		for range 32 {
			wg.Go(func() {
				for i := range 50 {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*time.Microsecond)
					assert.ErrorIs(t, l.LockContext(ctx), context.DeadlineExceeded)
					cancel()
				}
			})
		}
		wg.Wait()
		l.Unlock()
		requireIdle(t, l)
	})
}

func TestGreedyHolderCannotStarveAWaiter(t *testing.T) {
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		l, served := newLock(), false
		var wg sync.WaitGroup
		l.Lock()
		wg.Go(func() { l.Do(func() { served = true }) })
		for round := 0; !served; round++ {
			require.Less(t, round, 2000)
			time.Sleep(time.Millisecond)
			l.Unlock()
			l.Lock()
		}
		l.Unlock()
		wg.Wait()
	})
}

// Each goroutine would relock for its whole time slice if starvation mode
// covered only the head of the queue.
func TestStarvedQueueIsServedBeforeAnyoneRelocks(t *testing.T) {
	const queued = 20
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		l, served := newLock(), 0
		var wg sync.WaitGroup
		l.Lock()
		parks := monitorcore.ReadCounters().Parks + queued
		repeat(queued, func() {
			wg.Go(func() {
				l.Do(func() { served++ })
				l.Do(func() { assert.Equal(t, queued, served) })
			})
		})
		require.Eventually(t, func() bool { return monitorcore.ReadCounters().Parks >= parks }, time.Minute, time.Millisecond)
		time.Sleep(5 * time.Millisecond)
		l.Unlock()
		wg.Wait()
	})
}

func TestBlockedGoroutinesHoldNoThreads(t *testing.T) {
	crowd := 100_000
	if testmode.Race {
		crowd = 4000
	}
	for _, l := range []lock{new(monitorcore.Monitor), anylock.New("fair")} {
		threads := pprof.Lookup("threadcreate").Count()
		var wg sync.WaitGroup
		served := 0
		l.Lock()
		repeat(crowd, func() { wg.Go(func() { l.Do(func() { served++ }) }) })
		awaitQueues(t, l, crowd, 0)
		assert.Less(t, pprof.Lookup("threadcreate").Count()-threads, 20+2*runtime.GOMAXPROCS(0))
		l.Unlock()
		wg.Wait()
		assert.Equal(t, crowd, served)
		requireIdle(t, l)
	}
}

func TestContentionShowsInProfiles(t *testing.T) {
	defer runtime.SetMutexProfileFraction(runtime.SetMutexProfileFraction(1))
	runtime.SetBlockProfileRate(1)
	defer runtime.SetBlockProfileRate(0)
	shows := func(profile, frame string) bool {
		var text strings.Builder
		assert.NoError(t, pprof.Lookup(profile).WriteTo(&text, 1))
		return strings.Contains(text.String(), "monitorcore.(*Monitor)."+frame+"+")
	}

	// A queued goroutine may not be asleep yet, and then leaves no sample.
	require.Eventually(t, func() bool {
		var m monitorcore.Monitor
		var wg sync.WaitGroup
		m.Lock()
		wg.Go(func() { m.Do(func() {}) })
		wg.Go(func() {
			assert.NoError(t, m.LockContext(t.Context()))
			m.Unlock()
		})
		time.Sleep(5 * time.Millisecond)
		m.Unlock()
		wg.Wait()
		return shows("mutex", "Unlock") && shows("block", "Lock") && shows("block", "LockContext")
	}, time.Minute, time.Millisecond)
}

func TestLockThatWasContendedCanBeCollected(t *testing.T) {
	var collected atomic.Int32
	count := func(n int32) { collected.Add(n) }
	contend := func(l lock) {
		var wg sync.WaitGroup
		wg.Go(func() { l.Do(l.Wait) })
		awaitQueues(t, l, 0, 1)
		l.Do(l.Notify)
		wg.Wait()
	}
	func() {
		padded := new(struct {
			monitorcore.Monitor
			_ [64]byte // tiny objects share an allocation
		})
		runtime.AddCleanup(padded, count, 1)
		contend(padded)
		l := new(monitorcore.ReentrantLock)
		runtime.AddCleanup(l, count, 1)
		contend(anylock.WithCondition(l))
	}()
	require.Eventually(t, func() bool {
		runtime.GC()
		return collected.Load() == 2
	}, time.Minute, time.Millisecond)
}
