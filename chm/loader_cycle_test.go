//go:build !chm_sched

package chm_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/monitorcore"
)

// requireOnePanic waits for the tasks, and returns the message of the one that panicked.
func requireOnePanic(t *testing.T, tasks ...*task) string {
	t.Helper()
	var messages []string
	for _, k := range tasks {
		if p := k.outcome(t); p != nil {
			messages = append(messages, fmt.Sprint(p))
		}
	}
	require.Len(t, messages, 1)
	return messages[0]
}

// meeting returns a function that waits until it has been called n times.
func meeting(n int) func() {
	var wg sync.WaitGroup
	wg.Add(n)
	return func() { wg.Done(); wg.Wait() }
}

func TestLoaderThatNeedsItsOwnKeyPanics(t *testing.T) {
	expectPaths(t, "waits: refused a cycle")
	needs := map[string]func(intMap) int{
		"LoadOrCompute":        func(m intMap) int { setters["LoadOrCompute"](m, 0, -1); return 0 },
		"LoadOrComputeContext": func(m intMap) int { setters["LoadOrComputeContext"](m, 0, -1); return 0 },
	}
	for name, write := range awaiters {
		needs[name] = write
	}
	forEach(t, needs, func(t *testing.T, m intMap, need func(intMap) int) {
		for _, ctx := range bothContexts(t) {
			requirePanicMatches(t, "^chm: .*load of key 0", func() {
				ask(ctx, m, 0, func(context.Context) (int, error) {
					return ask(ctx, m, 1, func(context.Context) (int, error) { return need(m), nil }).Value, nil
				})
			})
		}
		requireIntactAndWritable(t, m, 0)
	})
}

func TestLoadersThatLoadEachOthersKeysPanicAndNameThem(t *testing.T) {
	for _, ctx := range bothContexts(t) {
		var users, groups chm.Map[int, int]
		meet := meeting(2)
		cross := func(m intMap, key int, other intMap, otherKey int) *task {
			return spawn(func() {
				ask(ctx, m, key, func(ctx context.Context) (int, error) {
					meet()
					return ask(ctx, other, otherKey, after(0, 1, nil)).Value, nil
				})
			})
		}
		message := requireOnePanic(t, cross(&users, 111, &groups, 222), cross(&groups, 222, &users, 111))
		assert.Contains(t, message, "key 111")
		assert.Contains(t, message, "key 222")
		assert.Equal(t, 2, users.Len()+groups.Len(), "the other loader goes on")
	}
}

func TestCallbacksThatWaitForEachOthersBinsPanic(t *testing.T) {
	for name, call := range lockedCallbacks {
		a, b := chm.Collect(identities(0, 1)), chm.Collect(identities(0, 1))
		meet := meeting(2)
		cross := func(m, other intMap) *task {
			return spawn(func() { call(m, 0, func() { meet(); lockedCallbacks["Compute"](other, 0, func() {}) }) })
		}
		assert.Regexp(t, "^chm: .*callback", requireOnePanic(t, cross(a, b), cross(b, a)), name)
		requireIntactAndWritable(t, a, 1)
		requireIntactAndWritable(t, b, 1)
	}
}

func TestCallbacksThatWriteOtherKeysNeverHang(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		const keys = 64
		together(t, 4, func(id int) {
			for i := range scaled(2000) {
				p := panicOf(func() {
					lockedCallbacks["Compute"](m, (i+id)%keys, func() { m.Store(i*(id+2)%keys, i*(id+2)%keys) })
				})
				callIf(p != nil, func() { assert.Regexp(t, "^chm: .*callback", p) })
			}
		})
		m.Insert(identities(0, keys))
		requireIntactAndWritable(t, m, keys)
	})
}

func TestCallbackAndLoaderThatWaitForEachOtherPanic(t *testing.T) {
	counts, cache := new(chm.Map[int, int]), new(chm.Map[int, int])
	meet := meeting(2)
	message := requireOnePanic(t,
		spawn(func() { lockedCallbacks["Compute"](counts, 0, func() { meet(); cache.LoadOrStore(333, 0) }) }),
		spawn(func() { cache.LoadOrCompute(333, func() int { meet(); counts.Store(0, 0); return 0 }) }))
	assert.Contains(t, message, "key 333")
	assert.Contains(t, message, "bin")
}

// The waiter that the loader frees may not have run yet when the loader waits for it.
func TestWaitThatHasBeenEndedClosesNoCycle(t *testing.T) {
	waiters := map[string]func(ctx context.Context, m intMap){
		"detached":  func(_ context.Context, m intMap) { m.Swap(0, 0) },
		"cancelled": func(ctx context.Context, m intMap) { ask(ctx, m, 0, after(0, 0, nil)) },
	}
	forEach(t, waiters, func(t *testing.T, m intMap, wait func(context.Context, intMap)) {
		ctx, cancel := context.WithCancel(t.Context())
		joinAll(t,
			begin(func() {
				m.LoadOrCompute(0, func() int {
					time.Sleep(time.Second)
					m.Delete(0)
					cancel()
					m.LoadOrStore(1, -1)
					return 0
				})
			}),
			begin(func() { m.LoadOrCompute(1, func() int { wait(ctx, m); return 1 }) }))
		assert.Equal(t, both(1, true), both(m.Load(1)))
	})
}

func TestSweepSkipsItsOwnGoroutinesLoads(t *testing.T) {
	forEach(t, sweeps, func(t *testing.T, m intMap, sweep func(intMap, func(int))) {
		m.Store(2, 2)
		for _, ctx := range bothContexts(t) {
			ask(ctx, m, 0, func(context.Context) (int, error) {
				m.LoadOrCompute(1, func() int { assert.Equal(t, []int{2}, visitedBy(sweep, m)); return 1 })
				return 0, nil
			})
			assert.Equal(t, 3, m.Len())
			deleteKeys(m, 0, 2)
		}
	})
}

func TestSweepSkipsALoadThatWaitsForItNowOrLater(t *testing.T) {
	expectPaths(t, "waits: an optional wait gave way")
	forEach(t, map[string]time.Duration{"now": time.Second, "later": 3 * time.Second}, func(t *testing.T, m intMap, delay time.Duration) {
		joinAll(t,
			begin(func() {
				m.LoadOrCompute(0, func() int {
					time.Sleep(2 * time.Second)
					assert.Empty(t, visitedBy(sweeps["DeleteFunc"], m))
					return 0
				})
			}),
			begin(func() {
				m.LoadOrCompute(1, func() int {
					time.Sleep(delay)
					assert.Equal(t, answer{0, true, nil}, ask(t.Context(), m, 0, neverCalled))
					return 1
				})
			}))
		requireIntactAndWritable(t, m, 2)
	})
}

func TestDumpShowsWhoWaitsForWhichLoad(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		load := func() { m.LoadOrCompute(4711, slowly(0)) }
		defer joinAll(t, begin(load), begin(load))
		var dump strings.Builder
		require.NoError(t, monitorcore.Dump(&dump))
		assert.Regexp(t, `goroutine \d+ .*the load of key 4711`, dump.String())
	})
}

// Other goroutines may be writing what the key points to.
func TestCycleNamesAPointerKeyWithoutFollowingIt(t *testing.T) {
	type session struct{ token string }
	var m chm.Map[*session, int]
	key := &session{"secret"}
	requirePanicMatches(t, fmt.Sprintf("load of key %p,", key), func() {
		m.LoadOrCompute(key, func() int { m.Swap(key, 1); return 0 })
	})
}
