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
)

// A global map is shared by tests in different bubbles and in none. The runtime
// ends the process if a wait in one is woken through a channel from another,
// so only a wait that can be cancelled may use one.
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
