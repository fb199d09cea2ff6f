//go:build !chm_sched

package monitorcore_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/leaktest"
	"github.com/concurrent/concurrent/monitorcore"
)

func TestMain(m *testing.M) { leaktest.Main(m) }

// pastOverflow is a depth that no mark word can count.
const pastOverflow = 5000

// elsewhere runs f on another goroutine, to its end.
func elsewhere(f func()) {
	var wg sync.WaitGroup
	wg.Go(f)
	wg.Wait()
}

func awaitQueues(t *testing.T, l lock, blocked, waiting int) {
	t.Helper()
	require.Eventually(t, func() bool {
		s := l.Inspect()
		return s.Blocked == blocked && s.Waiting == waiting
	}, time.Minute, 100*time.Microsecond)
}

func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

// forEachLockInABubble lets a test use synctest's clock and synctest.Wait.
func forEachLockInABubble(t *testing.T, test func(t *testing.T, l lock)) {
	t.Helper()
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		synctest.Test(t, func(t *testing.T) {
			l := newLock()
			test(t, l)
			requireIdle(t, l)
		})
	})
}

func TestLockIsHeldUntilTheLastLevelIsUnlocked(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		repeat(pastOverflow, l.Lock)
		assert.Equal(t, pastOverflow, l.Inspect().Depth)
		repeat(pastOverflow-1, l.Unlock)
		elsewhere(func() { assert.False(t, l.TryLock()) })
		l.Unlock()
	})
}

func TestNonOwnerPanicsAndHarmsNothing(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		misuse := func() {
			for _, f := range []func(){l.Unlock, l.Wait, l.Notify, l.NotifyAll, func() { _ = l.WaitContext(t.Context()) }} {
				assert.ErrorIs(t, panicOf(f), monitorcore.ErrNotOwner)
			}
		}
		misuse()
		l.Do(func() { elsewhere(misuse) })
		misuse()

		var wg sync.WaitGroup
		wg.Go(func() { l.Do(l.Wait) })
		synctest.Wait()
		misuse()
		assert.Equal(t, 1, l.Inspect().Waiting)
		l.Do(l.Notify)
		wg.Wait()
	})
}

func TestDoUnlocksOnPanicAndGoexit(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		assert.PanicsWithValue(t, "boom", func() { l.Do(func() { panic("boom") }) })
		elsewhere(func() { l.Do(runtime.Goexit) })
	})
}

func TestEndedOrNilContextChangesNothing(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		var none context.Context
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, l.LockContext(ended), context.Canceled)
		assert.PanicsWithValue(t, "monitorcore: nil context", func() { _ = l.LockContext(none) })
		l.Do(func() {
			assert.ErrorIs(t, l.LockContext(ended), context.Canceled)
			assert.ErrorIs(t, l.WaitContext(ended), context.Canceled)
			assert.PanicsWithValue(t, "monitorcore: nil context", func() { _ = l.WaitContext(none) })
		})
	})
}

func TestLockContextTimesOutOnTheFakeClock(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()
		l.Do(func() {
			elsewhere(func() { assert.ErrorIs(t, l.LockContext(ctx), context.DeadlineExceeded) })
		})
		assert.Equal(t, time.Hour, time.Since(start))
	})
}

func TestCancelledWaitGivesUpEveryLevelAndRestoresThem(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		repeat(pastOverflow, l.Lock)
		go func() {
			assert.NoError(t, l.LockContext(t.Context()))
			assert.Equal(t, 1, l.Inspect().Depth)
			time.Sleep(time.Minute)
			l.Unlock()
		}()
		assert.ErrorIs(t, l.WaitContext(ctx), context.DeadlineExceeded)
		assert.Equal(t, time.Minute, time.Since(start), "it must wait for the lock")
		assert.Equal(t, pastOverflow, l.Inspect().Depth)
		repeat(pastOverflow, l.Unlock)
	})
}

func TestNotifyOnlyQueuesTheOldestWaiter(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		var woken []int
		for i := range 4 {
			go l.Do(func() {
				l.Wait()
				woken = append(woken, i)
			})
			synctest.Wait()
		}
		parks := monitorcore.ReadCounters().Parks
		l.Do(func() {
			l.Notify()
			synctest.Wait()
			s := l.Inspect()
			assert.Equal(t, [2]int{1, 3}, [2]int{s.Blocked, s.Waiting})
			assert.Equal(t, parks, monitorcore.ReadCounters().Parks, "the waiter woke too early")
		})
		synctest.Wait()
		l.Do(func() {
			assert.Equal(t, []int{0}, woken)
			l.NotifyAll()
		})
		synctest.Wait()
		assert.Equal(t, []int{0, 1, 2, 3}, woken)
	})
}

func TestNotifiedWaiterIgnoresALaterCancellation(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go l.Do(func() { assert.NoError(t, l.WaitContext(ctx)) })
		synctest.Wait()
		l.Do(func() {
			l.Notify()
			cancel()
			synctest.Wait()
		})
		synctest.Wait()
	})
}

func TestNeighboursThatCancelTogetherEmptyTheQueue(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		ctx, cancel := context.WithCancel(t.Context())
		l.Lock()
		repeat(8, func() {
			go func() { assert.ErrorIs(t, l.LockContext(ctx), context.Canceled) }()
		})
		synctest.Wait()
		assert.Equal(t, 8, l.Inspect().Blocked)
		cancel()
		synctest.Wait()
		l.Unlock()
	})
}

func TestWaiterCancelledBeforeTheUnlockGetsTheErrorAndTheNextIsServed(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		ctx, cancel := context.WithCancel(t.Context())
		served := false
		l.Lock()
		spawn(func() {
			if !assert.ErrorIs(t, l.LockContext(ctx), context.Canceled) {
				l.Unlock()
			}
		})
		spawn(func() {
			served = l.LockContext(t.Context()) == nil
			l.Unlock()
		})
		cancel()
		l.Unlock()
		synctest.Wait()
		assert.True(t, served)
	})
}

func TestLockIsSharedBetweenABubbleAndTheOutside(t *testing.T) {
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		l := newLock()
		l.Lock()
		var wg sync.WaitGroup
		wg.Go(func() { synctest.Test(t, func(*testing.T) { l.Do(func() {}) }) })
		awaitQueues(t, l, 1, 0)
		l.Unlock()
		wg.Wait()
		requireIdle(t, l)
	})
}

func TestUncontendedUseAllocatesNothing(t *testing.T) {
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		l := newLock()
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			l.Lock()
			_ = l.LockContext(t.Context())
			l.Notify()
			l.Unlock()
			l.Unlock()
		}))
	})
}

func TestFairLockServesInOrderOfArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := monitorcore.NewFairLock()
		var served []int
		l.Lock()
		for i := range 5 {
			go func() {
				assert.NoError(t, l.LockContext(t.Context()))
				served = append(served, i)
				l.Unlock()
			}()
			synctest.Wait()
		}
		l.Unlock()
		l.Do(func() { assert.Equal(t, []int{0, 1, 2, 3, 4}, served) })
	})
}

func TestEachConditionHasItsOwnQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l monitorcore.ReentrantLock
		conditions := []*monitorcore.Condition{l.NewCondition(), l.NewCondition(), l.NewCondition()}
		for _, c := range conditions {
			go l.Do(c.Await)
		}
		for _, i := range []int{0, 2, 1} {
			synctest.Wait()
			assert.Equal(t, 1, conditions[i].WaitQueueLength())
			l.Do(conditions[i].SignalAll)
			assert.Zero(t, conditions[i].WaitQueueLength())
		}
	})
}

func TestValuesThatNeedAConstructorSaySo(t *testing.T) {
	assert.PanicsWithValue(t, "monitorcore: a Condition must come from ReentrantLock.NewCondition", new(monitorcore.Condition).Signal)
	assert.PanicsWithValue(t, "monitorcore: unknown locking mode 9", func() { monitorcore.NewClass(9) })
}
