//go:build !chm_sched

package chm_test

import (
	"context"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/testmode"
)

// inBubble runs test on a fake clock, where synctest.Wait returns once every
// other goroutine sleeps: on an empty map with a good hash, and with the worst.
func inBubble(t *testing.T, test func(t *testing.T, m intMap)) {
	t.Helper()
	for _, h := range []hashing{builtInHash, constantHash} {
		synctest.Test(t, func(t *testing.T) { test(t, makeMap[int, int](h)) })
	}
}

// begin runs f in a bubble until it sleeps or ends.
func begin(f func()) *task {
	k := spawn(f)
	synctest.Wait()
	return k
}

// slowly returns a loader that gives value after a second.
func slowly(value int) func() int {
	return func() int { time.Sleep(time.Second); return value }
}

// An answer is what LoadOrComputeContext returns.
type answer struct {
	Value  int
	Loaded bool
	Err    error
}

func ask(ctx context.Context, m intMap, key int, f func(context.Context) (int, error)) answer {
	value, loaded, err := m.LoadOrComputeContext(ctx, key, f)
	return answer{value, loaded, err}
}

// expect begins a call for key 0 that must give want.
func expect(ctx context.Context, t *testing.T, m intMap, want answer, f func(context.Context) (int, error)) *task {
	return begin(func() { assert.Equal(t, want, ask(ctx, m, 0, f)) })
}

// after returns a loader that answers after d, whatever its context does.
func after(d time.Duration, value int, err error) func(context.Context) (int, error) {
	return func(context.Context) (int, error) { time.Sleep(d); return value, err }
}

func neverCalled(context.Context) (int, error) { panic("a needless loader ran") }

// bothContexts returns a context that keeps a loader on its caller's goroutine,
// and one that does not.
func bothContexts(t *testing.T) []context.Context {
	return []context.Context{context.WithoutCancel(t.Context()), t.Context()}
}

func joinAll(t *testing.T, tasks ...*task) {
	t.Helper()
	for _, k := range tasks {
		k.join(t)
	}
}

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
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		resume := stallLoader(t, m, n)
		spawn(func() {
			requireReadable(t, m, n)
			for _, set := range setters {
				set(m, -1, -1)
				m.Delete(-1)
			}
			m.Insert(identities(n+1, 1000))
			deleteKeys(m, n+1, 1000)
			requireReadable(t, m, n)
		}).join(t)

		// The load has come through all that.
		waiter := spawn(func() { assert.Equal(t, both(n, true), both(m.LoadOrStore(n, -1))) })
		waiter.requireBlocked(t)
		resume()
		waiter.join(t)
		requireIntactAndWritable(t, m, n+1)
	})
}

func TestCloneTakesNoLoad(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		defer stallLoader(t, m, n)()
		requireIntactAndWritable(t, cloneOf(m), n)
	})
}

func TestLoadersMayNestDeeply(t *testing.T) {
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

func TestCallersOfABackendThatIsDownShareOneError(t *testing.T) {
	expectPaths(t, "chm: loads: shared an error")
	inBubble(t, func(t *testing.T, m intMap) {
		for _, first := range bothContexts(t) {
			callers := []*task{expect(first, t, m, answer{Err: errLoader}, after(time.Second, -1, errLoader))}
			for i := range 49 {
				callers = append(callers, expect(bothContexts(t)[i%2], t, m, answer{Err: errLoader}, neverCalled))
			}
			joinAll(t, callers...)
			requireContents(t, nil, m)
		}
	})
}

func TestPlainCallerOfAFailedLoadRunsItsOwnLoader(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		joinAll(t,
			expect(t.Context(), t, m, answer{Err: errLoader}, after(time.Second, -1, errLoader)),
			begin(func() { assert.Equal(t, both(1, false), both(m.LoadOrCompute(0, slowly(1)))) }),
			begin(func() { assert.Equal(t, both(1, true), both(m.LoadOrCompute(0, slowly(2)))) }),
			expect(t.Context(), t, m, answer{Err: errLoader}, neverCalled),
		)
		requireContents(t, map[int]int{0: 1}, m)
	})
}

func TestLoaderThatDoesNotReturnHandsOverToOneCaller(t *testing.T) {
	expectPaths(t, "chm: loads: an heir took over")
	inBubble(t, func(t *testing.T, m intMap) {
		for _, exit := range abruptExits {
			for _, ctx := range bothContexts(t) {
				first := begin(func() {
					ask(ctx, m, 0, func(context.Context) (int, error) { time.Sleep(time.Second); exit.leave(); return -1, nil })
					t.Error("the first caller returned after a", exit.name)
				})
				var calls, stored atomic.Int32
				others := make([]*task, 4)
				for i := range others {
					others[i] = begin(func() {
						got := ask(ctx, m, 0, func(context.Context) (int, error) { calls.Add(1); return slowly(7)(), nil })
						callIf(!got.Loaded, func() { stored.Add(1) })
						assert.Equal(t, answer{7, got.Loaded, nil}, got)
					})
				}
				assert.Equal(t, exit.value, first.outcome(t))
				joinAll(t, others...)
				assert.Equal(t, [2]int32{1, 1}, [2]int32{calls.Load(), stored.Load()})
				assert.Equal(t, both(7, true), both(m.LoadAndDelete(0)))
			}
		}
	})
}

// Each joins once, and sleeps until its own turn, so the work is linear.
func TestCallersWhoseLoadersAllFailAreWokenOneAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers = 500
		var hashes atomic.Int64
		m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(int, uint64) uint64 { hashes.Add(1); return 0 }})
		start := time.Now()
		together(t, callers, func(int) {
			assert.Equal(t, errLoader, panicOf(func() {
				m.LoadOrCompute(0, func() int { time.Sleep(time.Millisecond); panic(errLoader) })
			}))
		})
		assert.Equal(t, callers*time.Millisecond, time.Since(start))
		assert.Less(t, hashes.Load(), int64(8*callers), "each look for the key hashes it")
	})
}

func TestManyKeysMayLoadAtOnce(t *testing.T) {
	var m chm.Map[int, int]
	keys := scaled(20_000)
	var running, ended sync.WaitGroup
	running.Add(keys)
	for key := range keys {
		ended.Go(func() { m.LoadOrCompute(key, func() int { running.Done(); running.Wait(); return key }) })
	}
	spawn(ended.Wait).join(t)
	requireContents(t, maps.Collect(identities(0, keys)), &m)
}

func TestLoadsThatFailLeaveTheMapAsSmallAsItWas(t *testing.T) {
	var m chm.Map[int, int]
	var fails []func()
	for key := range scaled(3000) {
		fails = append(fails, stall(t, func(pause func()) {
			ask(t.Context(), &m, key, func(context.Context) (int, error) { pause(); return 0, errLoader })
		}))
	}
	for _, fail := range fails {
		fail()
	}
	assert.LessOrEqual(t, m.Stats().Bins, 1)
	requireIntactAndWritable(t, &m, 0)
}

func TestEveryLoadOfNaNIsItsOwn(t *testing.T) {
	var m chm.Map[float64, int]
	m.LoadOrCompute(math.NaN(), func() int {
		inner, _ := m.LoadOrCompute(math.NaN(), func() int { return 1 })
		return inner + 1
	})
	assert.Equal(t, []int{1, 2}, slices.Sorted(m.Values()))
}

func TestHasherThatPanicsAroundALoadLeavesTheKeyFree(t *testing.T) {
	// Whichever call of the hasher fails, a later caller must be served.
	for _, ctx := range bothContexts(t) {
		for failing, done := int32(1), false; !done; failing++ {
			var calls atomic.Int32
			m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(int, uint64) uint64 {
				callIf(calls.Add(1) == failing, func() { panic(errLoader) })
				return 0
			}})
			panicked := spawn(func() { ask(ctx, m, 0, after(0, 0, nil)) }).outcome(t)
			if done = calls.Load() < failing; !done {
				assert.Equal(t, errLoader, panicked)
			}
			calls.Store(failing)
			spawn(func() { m.LoadOrCompute(0, func() int { return 0 }) }).join(t)
			requireIntactAndWritable(t, m, 1)
		}
	}
}

func TestMissOfAPlainLoaderAllocatesNothing(t *testing.T) {
	if testmode.Race || testmode.Checks {
		t.Skip("this build allocates for its checks")
	}
	m := chm.Collect(identities(0, 1))
	value := 0
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		m.LoadOrCompute(1, func() int { value++; return value })
		m.Delete(1)
	}))
	assert.Equal(t, 101, value)
}
