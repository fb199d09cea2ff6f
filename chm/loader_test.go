//go:build !chm_sched

package chm_test

import (
	"context"
	"maps"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

// stallLoader leaves the loader of key running. Once resumed, it returns the key.
func stallLoader(t *testing.T, m intMap, key int) (resume func()) {
	return stall(t, func(pause func()) {
		assert.Equal(t, both(key, false), both(m.LoadOrCompute(key, func() int { pause(); return key })))
	})
}

func TestLoaderRunsOnceForEachKeyAcrossGrowths(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		calls := make([]atomic.Int32, scaled(5000))
		together(t, 8, func(int) {
			for key := range calls {
				value, _ := m.LoadOrCompute(key, func() int {
					calls[key].Add(1)
					callIf(key%16 == 0, runtime.Gosched)
					return key
				})
				if value != key {
					t.Errorf("key %d has the value %d", key, value)
				}
			}
		})
		for key := range calls {
			require.Equal(t, int32(1), calls[key].Load(), "key %d", key)
		}
		requireContents(t, maps.Collect(identities(0, len(calls))), m)
	})
}

func TestLoaderBlocksNothingButItsOwnKey(t *testing.T) {
	expectPaths(t, "chm: loader: reservation moved")
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		resume := stallLoader(t, m, n)
		spawn(func() {
			requireReadable(t, m, n)
			for _, set := range setters {
				set(m, -1, -1)
				m.Delete(-1)
			}
			m.Insert(identities(n+1, 1000))
			m.UpdateAll(func(key, _ int) int { return key })
			assert.Equal(t, 999-n, m.DeleteFunc(func(key, _ int) bool { return key >= n }))
			requireReadable(t, m, n)
		}).join(t)

		// The reservation has come through all that.
		waiter := spawn(func() { assert.Equal(t, both(n, true), both(m.LoadOrStore(n, -1))) })
		waiter.requireBlocked(t)
		resume()
		waiter.join(t)
		requireIntactAndWritable(t, m, n+1)
	})
}

func TestWritersOfAKeyWaitForItsLoader(t *testing.T) {
	afterLoader := func(t *testing.T, write func(m intMap)) result[int] {
		m := makeMap[int, int](builtInHash)
		resume := stallLoader(t, m, 1)
		waiter := spawn(func() { write(m) })
		waiter.requireBlocked(t)
		resume()
		waiter.join(t)
		requireSound(t, m)
		return both(m.Load(1))
	}
	for name, set := range setters {
		t.Run(name, func(t *testing.T) {
			inOrder := makeMap[int, int](builtInHash)
			inOrder.Store(1, 1)
			set(inOrder, 1, 2)
			assert.Equal(t, both(inOrder.Load(1)), afterLoader(t, func(m intMap) { set(m, 1, 2) }))
		})
	}
	for name, remove := range removers {
		t.Run(name+" removing", func(t *testing.T) {
			assert.False(t, afterLoader(t, func(m intMap) { remove(m, 1, 1) }).OK)
		})
	}
	t.Run("CompareAndSwap", func(t *testing.T) {
		assert.Equal(t, both(2, true), afterLoader(t, func(m intMap) { m.CompareAndSwap(1, 1, 2) }))
	})
}

func TestClearDoesNotWaitForALoader(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		resume := stallLoader(t, m, n)
		waiter := spawn(func() { m.LoadOrStore(n, n) })
		waiter.requireBlocked(t)
		spawn(m.Clear).join(t)
		resume()
		waiter.join(t)
		m.Delete(n)
		requireIntactAndWritable(t, m, 0)
	})
}

func TestCloneTakesNoReservation(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		defer stallLoader(t, m, n)()
		requireIntactAndWritable(t, cloneOf(m), n)
	})
}

func TestLoadersMayNestDeeply(t *testing.T) {
	expectPaths(t, "chm: loader: crowded a bin")
	forEachHashing(t, func(t *testing.T, m intMap) {
		const depth = 500
		var calls atomic.Int32
		var fibonacci func(n int) int
		fibonacci = func(n int) int {
			value, _ := m.LoadOrCompute(n, func() int {
				if calls.Add(1); n < 2 {
					return n
				}
				return (fibonacci(n-1) + fibonacci(n-2)) % 1_000_000
			})
			return value
		}
		together(t, 4, func(id int) { fibonacci(depth - id) })
		assert.Equal(t, 294125, fibonacci(depth))
		assert.Equal(t, int32(depth+1), calls.Load())
		requireSound(t, m)
	})
}

func TestLoaderThatWritesItsOwnKeyPanics(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for _, writes := range []map[string]func(intMap, int, int){setters, removers} {
			for _, write := range writes {
				requirePanicMatches(t, "^chm: .*loader", func() {
					m.LoadOrCompute(n, func() int {
						m.LoadOrCompute(n+1, func() int { write(m, n, -1); return -1 })
						return -1
					})
				})
			}
		}
		requireIntactAndWritable(t, m, n)
	})
}

func TestFailedLoaderHandsOverToOneWaiter(t *testing.T) {
	expectPaths(t, "chm: loader: awaited", "chm: loader: stored nothing")
	failures := append([]abruptExit{{name: "error", leave: func() {}}}, abruptExits...)
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for _, failure := range failures {
			m.Delete(n)
			resume := stall(t, func(pause func()) {
				defer func() { assert.Equal(t, failure.value, recover()) }()
				value, loaded, err := m.LoadOrComputeContext(t.Context(), n, func(context.Context) (int, error) {
					pause()
					failure.leave()
					return -1, errLoader
				})
				assert.ErrorIs(t, err, errLoader)
				assert.Equal(t, result[int]{}, both(value, loaded))
			})
			var calls atomic.Int32
			waiters := make([]*task, 4)
			for i := range waiters {
				waiters[i] = spawn(func() {
					value, _ := m.LoadOrCompute(n, func() int { calls.Add(1); return n })
					assert.Equal(t, n, value)
				})
			}
			waiters[0].requireBlocked(t)
			resume()
			for _, waiter := range waiters {
				waiter.join(t)
			}
			assert.Equal(t, int32(1), calls.Load(), failure.name)
		}
		requireIntactAndWritable(t, m, n+1)
	})
}

func TestWaiterLeavesWhenItsContextEnds(t *testing.T) {
	var m chm.Map[int, int]
	resume := stallLoader(t, &m, 0)
	ctx, cancel := context.WithCancel(t.Context())
	waiter := spawn(func() {
		value, loaded, err := m.LoadOrComputeContext(ctx, 0, func(context.Context) (int, error) { panic("a second loader") })
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, result[int]{}, both(value, loaded))
	})
	waiter.requireBlocked(t)
	cancel()
	waiter.join(t)
	resume()
	requireIntactAndWritable(t, &m, 1)
}

func TestCancelledLoaderStoresNothing(t *testing.T) {
	var m chm.Map[int, int]
	ctx, cancel := context.WithCancel(t.Context())
	_, _, err := m.LoadOrComputeContext(ctx, 0, func(ctx context.Context) (int, error) {
		cancel()
		return -1, ctx.Err()
	})
	require.ErrorIs(t, err, context.Canceled)
	requireIntactAndWritable(t, &m, 0)
}

func TestEndedContextStillHitsButStartsNoLoader(t *testing.T) {
	m := chm.Collect(identities(0, 1))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	loader := func(context.Context) (int, error) { return -1, errLoader }

	_, loaded, err := m.LoadOrComputeContext(ctx, 0, loader)
	require.NoError(t, err)
	assert.True(t, loaded)
	_, _, err = m.LoadOrComputeContext(ctx, 1, loader)
	require.ErrorIs(t, err, context.Canceled)
	requireIntactAndWritable(t, m, 1)
}
