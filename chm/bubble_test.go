//go:build !chm_sched

package chm_test

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/waits"
)

// A global map is shared by tests in different bubbles and in none. The runtime
// ends the process if a wait that lets one bubble's clock run is ended from another.
func TestWaitsMayCrossSynctestBubbles(t *testing.T) {
	var m chm.Map[int, int]
	work := func(t *testing.T) {
		linger := func() {
			for range 20 {
				runtime.Gosched()
			}
		}
		for key := range 300 {
			m.LoadOrCompute(key, func() int { linger(); return key })
			m.Compute(-1, func(old int, _ bool) (int, chm.Op) { linger(); return old + 1, chm.Update })
			_, _, err := m.LoadOrComputeContext(context.Background(), 1000+key, func(context.Context) (int, error) { linger(); return key, nil })
			assert.NoError(t, err)

			// Writers, heirs and detaches wake each other too.
			_ = panicOf(func() { m.LoadOrCompute(-2, func() int { linger(); panic(errLoader) }) })
			m.LoadAndDelete(-2)
			m.Delete(-2)
		}
	}
	together(t, 6, func(id int) {
		if id < 2 {
			work(t)
		} else {
			synctest.Test(t, work)
		}
	})
	assert.Equal(t, both(6*300, true), both(m.Load(-1)))
	assert.Equal(t, 601, m.Len())
}

func TestParallelBubblesMayLoadTheirOwnKeysWithContexts(t *testing.T) {
	m := makeMap[int, int](constantHash) // one bin, so that they wait for each other's locks
	together(t, 4, func(id int) {
		synctest.Test(t, func(t *testing.T) {
			for range 100 {
				assert.Equal(t, answer{id, false, nil}, ask(t.Context(), m, id, after(time.Second, id, nil)))
				lockedCallbacks["Compute"](m, id, runtime.Gosched)
				m.Delete(id)
			}
		})
	})
	requireContents(t, nil, m)
}

func TestCallerInABubbleMayJoinAndLeaveALoadOutside(t *testing.T) {
	m := new(chm.Map[int, int])
	resume := stallLoader(t, m, 0)
	untilAsleep := func() {
		for len(waits.Snapshot()) == 0 {
			runtime.Gosched()
		}
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { untilAsleep(); cancel() }()
		assert.Equal(t, answer{Err: context.Canceled}, ask(ctx, m, 0, neverCalled))
	})
	caller := spawn(func() {
		synctest.Test(t, func(t *testing.T) { assert.Equal(t, answer{0, true, nil}, ask(t.Context(), m, 0, neverCalled)) })
	})
	untilAsleep()
	resume()
	caller.join(t)
}

func TestWriterInABubbleSurvivesADetachFromOutside(t *testing.T) {
	m := new(chm.Map[int, int])
	waiting, detached := make(chan struct{}), make(chan struct{})
	outsider := spawn(func() { <-waiting; m.Delete(0); m.Clear(); close(detached) })
	synctest.Test(t, func(t *testing.T) {
		loader := begin(func() { m.LoadOrCompute(0, slowly(7)) })
		writer := begin(func() { assert.Equal(t, result[int]{}, both(m.Swap(0, 0))) })
		close(waiting)
		<-detached
		joinAll(t, loader, writer)
	})
	outsider.join(t)
	requireIntactAndWritable(t, m, 1)
}

func TestDeadlinePassesBehindACallbackInTheSameBubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := makeMap[int, int](constantHash)
		holder := begin(func() { lockedCallbacks["Compute"](m, 1, func() { time.Sleep(time.Minute) }) })
		assert.Equal(t, tooLate, ask(within(t, time.Second), m, 0, neverCalled))
		assert.Equal(t, answer{7, false, nil}, ask(t.Context(), m, 0, after(0, 7, nil)))
		holder.join(t)
	})
}

func TestPlainWaitForALoaderLetsTheFakeClockRun(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		first := begin(func() { m.LoadOrCompute(0, slowly(7)) })
		assert.Equal(t, both(7, true), both(m.LoadOrCompute(0, slowly(8))))
		first.join(t)
	})
}

func TestWaitForALoaderLetsTheFakeClockRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m chm.Map[int, int]
		start := time.Now()
		slowLoader := func(context.Context) (int, error) { time.Sleep(time.Hour); return 7, nil }
		go m.LoadOrComputeContext(t.Context(), 0, slowLoader) //nolint:errcheck // the result is read below
		synctest.Wait()

		hurried, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, _, err := m.LoadOrComputeContext(hurried, 0, slowLoader)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Minute, time.Since(start))

		value, loaded, err := m.LoadOrComputeContext(t.Context(), 0, slowLoader)
		require.NoError(t, err)
		assert.Equal(t, both(7, true), both(value, loaded))
		assert.Equal(t, time.Hour, time.Since(start))
	})
}

func TestParallelWalksRunInsideABubble(t *testing.T) {
	m := chm.Collect(identities(0, 1000))
	synctest.Test(t, func(t *testing.T) {
		for name, walk := range parallelWalks {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			assert.ErrorIs(t, walk(ctx, m, 4, func(int) { time.Sleep(time.Second) }), context.DeadlineExceeded, name)
			cancel()
		}
	})
}
