//go:build !chm_sched

package binlock_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// awaitParks runs start, and returns when n more goroutines have parked.
func awaitParks(t *testing.T, n int, start func()) {
	t.Helper()
	want := monitor.ReadCounters().Parks + uint64(n)
	start()
	require.Eventually(t, func() bool { return monitor.ReadCounters().Parks >= want }, time.Minute, time.Millisecond)
}

func requireIdle(t *testing.T, w *binlock.Word) {
	t.Helper()
	require.Equal(t, w.Load().Version()<<binlock.LabelBits|w.Load().Label(), uint64(w.Load()), "a state bit is left set")
	counters := monitor.ReadCounters()
	require.Equal(t, counters.Inflations, counters.Deflations)
}

func TestWordIsEightAlignedBytes(t *testing.T) {
	var node struct {
		_    byte
		word binlock.Word
	}
	assert.EqualValues(t, 8, unsafe.Sizeof(node.word))
	assert.EqualValues(t, 8, unsafe.Offsetof(node.word))
}

func TestOnlyAdvancingChangesTheVersion(t *testing.T) {
	var w binlock.Word
	start := w.Load()
	lock(&w)
	assert.True(t, w.Load().Locked())
	assert.True(t, w.Unchanged(start))
	w.Unlock(0)
	assert.Equal(t, start, w.Load())

	lock(&w)
	w.Advance()
	assert.True(t, w.Load().Locked())
	assert.False(t, w.Unchanged(start))
	w.Unlock(binlock.Advancing)
	assert.False(t, w.Load().Locked())
	assert.EqualValues(t, 2, w.Load().Version())
}

func TestTryLockAtRefusesALockedOrStaleMark(t *testing.T) {
	var w binlock.Word
	stale := w.Load()
	require.True(t, w.TryLockAt(stale))
	assert.False(t, w.TryLockAt(w.Load()))
	assert.False(t, w.TryLock())
	w.Unlock(binlock.Advancing)
	assert.False(t, w.TryLockAt(stale))
	assert.True(t, w.TryLock())
}

func TestOnlyTryLockOvertakesStarvingWaiters(t *testing.T) {
	var w binlock.Word
	(*seam.Uint64)(unsafe.Pointer(&w)).Store(monitor.MarkStarving)
	assert.False(t, w.TryLockAt(w.Load()))
	assert.True(t, w.TryLock())
	assert.False(t, w.TryLock())
}

func TestUnlockOfAFreeWordPanicsAndLeavesItUsable(t *testing.T) {
	var w binlock.Word
	assert.PanicsWithValue(t, "binlock: unlock of a free bin", func() { w.Unlock(0) })
	assert.PanicsWithValue(t, "binlock: unlock of a free bin", func() { w.Unlock(binlock.Advancing) })
	requireIdle(t, &w)
}

func TestContendersExcludeEachOtherAndKeepTheVersion(t *testing.T) {
	const goroutines, rounds = 16, 5000
	var (
		w     binlock.Word
		count int
		wg    sync.WaitGroup
	)
	for range goroutines {
		wg.Go(func() {
			for i := range rounds {
				lock(&w)
				count++
				if i%64 == 0 {
					runtime.Gosched()
				}
				w.Unlock(binlock.Advancing)
			}
		})
	}
	wg.Wait()
	assert.Equal(t, goroutines*rounds, count)
	assert.EqualValues(t, count, w.Load().Version())
	requireIdle(t, &w)
}

func TestLatchReleasesEveryWaiterWhileOthersCancel(t *testing.T) {
	waiters := 100_000
	if testmode.Race {
		waiters = 3000
	}
	var (
		w  binlock.Word
		wg sync.WaitGroup
	)
	w.InitLocked()
	impatient, cancel := context.WithCancel(t.Context())
	defer cancel()
	contexts := []context.Context{context.Background(), t.Context(), impatient}
	awaitParks(t, waiters, func() {
		for i := range waiters {
			wg.Go(func() {
				ctx := contexts[i%len(contexts)]
				if err := lockUnless(ctx, &w); err != nil {
					assert.Same(t, impatient, ctx)
					return
				}
				w.Unlock(0)
			})
		}
	})
	cancel()
	w.Unlock(0)
	wg.Wait()
	requireIdle(t, &w)
}

func TestEnterGivesUpWhenItsContextHasEnded(t *testing.T) {
	var w binlock.Word
	w.InitLocked()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, w.Enter(ctx), context.Canceled)
	w.Unlock(0)
	requireIdle(t, &w)
}

func TestLabelLastsUntilAnUnlockSetsAnother(t *testing.T) {
	var w binlock.Word
	for i, label := range []uint64{1<<binlock.LabelBits - 1, 5, 0} {
		lock(&w)
		w.Unlock(w.Relabelling(label))
		lock(&w)
		w.Unlock(binlock.Advancing)
		assert.Equal(t, label, w.Load().Label())
		assert.EqualValues(t, 2*(i+1), w.Load().Version())
		requireIdle(t, &w)
	}
}

func TestVersionWrapsWithoutTouchingTheLockOrTheLabel(t *testing.T) {
	const label, lastVersion = 7, 1<<37 - 1
	for advances := range 3 {
		var w binlock.Word
		(*seam.Uint64)(unsafe.Pointer(&w)).Store(lastVersion<<binlock.LabelBits | label)
		lock(&w)
		for range advances {
			w.Advance()
		}
		w.Unlock(binlock.Advancing)
		assert.EqualValues(t, advances<<binlock.LabelBits|label, w.Load())
	}
}
