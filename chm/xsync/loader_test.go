//go:build !chm_sched

package xsync_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm/xsync"
)

// whileLoading calls during while key 0 takes a second to load 7, and returns the
// map afterwards. during must not wait.
func whileLoading(t *testing.T, during func(m *xsync.Map[int, int])) (contents map[int]int) {
	synctest.Test(t, func(t *testing.T) {
		var m xsync.Map[int, int]
		var wg sync.WaitGroup
		wg.Go(func() {
			value, loaded := m.LoadOrCompute(0, func() (int, bool) { time.Sleep(time.Second); return 7, false })
			assert.True(t, value == 7 && !loaded)
		})
		synctest.Wait()
		start := time.Now()
		during(&m)
		assert.Zero(t, time.Since(start))
		wg.Wait()
		contents = xsync.ToPlainMap(&m)
	})
	return contents
}

func TestDeleteOfAKeyWhoseLoaderIsBlockedReturns(t *testing.T) {
	assert.Empty(t, whileLoading(t, func(m *xsync.Map[int, int]) { m.Delete(0) }))
}

func TestLoadAndDeleteFindsALoadingKeyMissingAndDoesNotDetach(t *testing.T) {
	assert.Equal(t, map[int]int{0: 7}, whileLoading(t, func(m *xsync.Map[int, int]) {
		_, loaded := m.LoadAndDelete(0)
		assert.False(t, loaded)
	}))
}

func TestCancellationIsNotShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers = 4000
		var m xsync.Map[int, int]
		var wg sync.WaitGroup
		start := time.Now()
		for range callers {
			wg.Go(func() {
				value, loaded := m.LoadOrCompute(0, func() (int, bool) { time.Sleep(time.Second); return 7, true })
				assert.True(t, value == 0 && !loaded)
			})
		}
		wg.Wait()
		assert.Equal(t, callers*time.Second, time.Since(start), "each runs its own loader, in turn")
		assert.Zero(t, m.Size())
	})
}

func TestHitOfALoaderAllocatesNothing(t *testing.T) {
	var m xsync.Map[int, int]
	m.Store(0, 0)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		calls := 0
		m.LoadOrCompute(0, func() (int, bool) { calls++; return calls, false })
	}))
}
