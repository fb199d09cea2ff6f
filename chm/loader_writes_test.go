//go:build !chm_sched

package chm_test

import (
	"context"
	"maps"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
)

// detachers are the writes that do not wait for a load of key 0, with what they leave.
var detachers = map[string]struct {
	write func(m intMap)
	left  map[int]int
}{
	"Store":  {func(m intMap) { m.Store(0, 5) }, map[int]int{0: 5}},
	"Insert": {func(m intMap) { setters["Insert"](m, 0, 5) }, map[int]int{0: 5}},
	"Delete": {func(m intMap) { m.Delete(0) }, nil},
	"Clear":  {func(m intMap) { m.Clear() }, nil},
}

// removals are the detachers that leave key 0 missing.
var removals = map[string]func(intMap){"Delete": detachers["Delete"].write, "Clear": intMap.Clear}

// awaiters are the writes that need the value of key 0. Each returns what it saw, or 0.
var awaiters = map[string]func(m intMap) int{
	"Swap":          func(m intMap) int { old, _ := m.Swap(0, 100); return old },
	"LoadOrStore":   func(m intMap) int { actual, _ := m.LoadOrStore(0, 100); return actual % 100 },
	"LoadAndDelete": func(m intMap) int { old, _ := m.LoadAndDelete(0); return old },
	"Merge":         func(m intMap) int { return m.Merge(0, 100, func(old, value int) int { return old + value }) - 100 },
	"Compute": func(m intMap) int {
		sum, _ := m.Compute(0, func(old int, _ bool) (int, chm.Op) { return old + 100, chm.Update })
		return sum - 100
	},
	"Add": func(m intMap) int {
		if plain, ok := m.(*chm.Map[int, int]); ok {
			return chm.Add(plain, 0, 100) - 100
		}
		old, _ := m.Swap(0, 100)
		return old
	},
}

// forEach runs test in a bubble for each of the cases.
func forEach[T any](t *testing.T, cases map[string]T, test func(t *testing.T, m intMap, c T)) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { inBubble(t, func(t *testing.T, m intMap) { test(t, m, c) }) })
	}
}

func TestComparisonsOfALoadingKeyFailAtOnce(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		resume := stallLoader(t, m, n)
		spawn(func() { assert.False(t, m.CompareAndSwap(n, n, -1) || m.CompareAndDelete(n, n)) }).join(t)
		resume()
		requireIntactAndWritable(t, m, n+1)
	})
}

func TestStoreDeleteAndClearDetachALoad(t *testing.T) {
	expectPaths(t, "chm: loads: detached")
	for name, d := range detachers {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, m intMap) {
				for _, ctx := range bothContexts(t) {
					start := time.Now()
					first := expect(ctx, t, m, answer{7, false, nil}, after(time.Second, 7, nil))
					joined := expect(ctx, t, m, answer{7, true, nil}, neverCalled)
					d.write(m)
					assert.Zero(t, time.Since(start))
					joinAll(t, first, joined)
					requireContents(t, d.left, m)

					// So may the loader itself.
					m.Delete(0)
					expect(ctx, t, m, answer{7, false, nil}, func(context.Context) (int, error) { d.write(m); return 7, nil }).join(t)
					requireContents(t, d.left, m)
					m.Delete(0)
				}
			})
		})
	}
}

func TestMissAfterADetachBeginsANewLoad(t *testing.T) {
	forEach(t, removals, func(t *testing.T, m intMap, remove func(intMap)) {
		for _, staleTakes := range []time.Duration{time.Second, time.Minute} {
			stale := expect(t.Context(), t, m, answer{1, false, nil}, after(staleTakes, 1, nil))
			remove(m)
			joinAll(t, stale,
				expect(t.Context(), t, m, answer{2, false, nil}, after(2*time.Second, 2, nil)),
				expect(t.Context(), t, m, answer{2, true, nil}, neverCalled))
			assert.Equal(t, both(2, true), both(m.LoadAndDelete(0)))
		}
	})
}

func TestCallersOfADetachedLoadThatFailsLoadAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		first := expect(t.Context(), t, m, answer{Err: errLoader}, after(time.Second, 0, errLoader))
		plain := begin(func() { assert.Equal(t, both(7, false), both(m.LoadOrCompute(0, slowly(7)))) })
		m.Delete(0)
		joinAll(t, first, plain)
		requireContents(t, map[int]int{0: 7}, m)
	})
}

func TestWritesThatNeedTheValueWaitForTheLoad(t *testing.T) {
	forEach(t, awaiters, func(t *testing.T, m intMap, write func(intMap) int) {
		loader := begin(func() { m.LoadOrCompute(0, slowly(7)) })
		assert.Equal(t, 7, write(m))
		loader.join(t)
		requireSound(t, m)
	})
}

func TestWaitingWriteGoesOnAtOnceIfTheLoadIsDetached(t *testing.T) {
	for name, d := range detachers {
		t.Run(name, func(t *testing.T) {
			forEach(t, awaiters, func(t *testing.T, m intMap, write func(intMap) int) {
				start := time.Now()
				loader := begin(func() { m.LoadOrCompute(0, slowly(7)) })
				writer := begin(func() { assert.Equal(t, d.left[0], write(m)) })
				d.write(m)
				writer.join(t)
				assert.Zero(t, time.Since(start))
				loader.join(t)
			})
		})
	}
}

func TestWaitingWriteGoesBeforeTheLoadThatFollowsADetach(t *testing.T) {
	forEach(t, removals, func(t *testing.T, m intMap, remove func(intMap)) {
		loader := begin(func() { m.LoadOrCompute(0, slowly(7)) })
		writer := begin(func() { m.Swap(0, 100) })
		remove(m)
		assert.Equal(t, answer{100, true, nil}, ask(t.Context(), m, 0, after(time.Minute, 8, nil)))
		joinAll(t, loader, writer)
		requireContents(t, map[int]int{0: 100}, m)
	})
}

func TestWriteOfAKeyWhoseLoadsKeepFailingWaitsForOne(t *testing.T) {
	expectPaths(t, "chm: loads: gave a writer its turn")
	forEach(t, awaiters, func(t *testing.T, m intMap, write func(intMap) int) {
		start := time.Now()
		var written atomic.Bool
		callers := make([]*task, 8)
		for i := range callers {
			callers[i] = begin(func() {
				for !written.Load() && time.Since(start) < time.Minute {
					_ = panicOf(func() { m.LoadOrCompute(0, func() int { time.Sleep(time.Second); panic(errLoader) }) })
				}
			})
		}
		assert.Zero(t, write(m))
		written.Store(true)
		assert.Equal(t, time.Second, time.Since(start))
		joinAll(t, callers...)
	})
}

// sweeps are the walks that lock. Each calls visit for every entry, and changes nothing.
var sweeps = map[string]func(m intMap, visit func(key int)){
	"DeleteFunc": func(m intMap, visit func(int)) { m.DeleteFunc(func(key, _ int) bool { visit(key); return false }) },
	"UpdateAll":  func(m intMap, visit func(int)) { m.UpdateAll(func(key, value int) int { visit(key); return value }) },
	"ComputeAll": func(m intMap, visit func(int)) {
		m.ComputeAll(func(key, _ int) (int, chm.Op, bool) { visit(key); return 0, chm.Keep, false })
	},
}

func visitedBy(sweep func(intMap, func(int)), m intMap) (keys []int) {
	sweep(m, func(key int) { keys = append(keys, key) })
	return keys
}

func TestDeleteFuncRemovesTheValueOfARunningLoad(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		loader := begin(func() { m.LoadOrCompute(0, slowly(7)) })
		assert.Equal(t, 1, m.DeleteFunc(func(_, value int) bool { return value == 7 }))
		loader.join(t)
		requireContents(t, nil, m)
	})
}

func TestSweepVisitsAllElseAndThenWaitsHoldingNoBin(t *testing.T) {
	forEach(t, sweeps, func(t *testing.T, m intMap, sweep func(intMap, func(int))) {
		m.Insert(identities(1, 50))
		start := time.Now()
		loaders := []*task{
			begin(func() { m.LoadOrCompute(0, slowly(0)) }),
			begin(func() { ask(t.Context(), m, -1, after(time.Second, 0, errLoader)) }),
		}
		visits := map[int]time.Duration{}
		sweeper := begin(func() { sweep(m, func(key int) { visits[key] += 1 + time.Since(start) }) })
		assert.Len(t, visits, 49)
		m.Insert(identities(1, 1000))
		loaders = append(loaders, begin(func() { ask(t.Context(), m, -2, after(time.Minute, -2, nil)) }))

		sweeper.join(t)
		assert.Equal(t, time.Second, time.Since(start), "a load that began later is not awaited")
		assert.Len(t, visits, 50)
		assert.Equal(t, 1+time.Second, visits[0])
		joinAll(t, loaders...)
	})
}

func TestSweepVisitsOnceAKeyThatArrivesMeanwhile(t *testing.T) {
	for name, sweep := range sweeps {
		t.Run(name, func(t *testing.T) {
			const present, loading = 200, 20
			m := chm.Collect(identities(0, present))
			release := make(chan struct{})
			var loaders []*task
			for key := present; key < present+loading; key++ {
				started := make(chan struct{})
				loaders = append(loaders, spawn(func() { m.LoadOrCompute(key, func() int { close(started); <-release; return key }) }))
				<-started
			}
			visits, total := map[int]int{}, 0
			sweep(m, func(key int) {
				if total++; total == present/2 {
					close(release)
					time.Sleep(time.Millisecond) // most land, ahead of the sweep or behind it
				}
				visits[key] = key
			})
			joinAll(t, loaders...)
			assert.Equal(t, maps.Collect(identities(0, present+loading)), visits)
			assert.Equal(t, present+loading, total)
		})
	}
}

func TestSweepThatStopsWaitsForNoLoad(t *testing.T) {
	m := chm.Collect(identities(0, 1))
	defer stallLoader(t, m, 1)()
	spawn(func() { m.ComputeAll(func(int, int) (int, chm.Op, bool) { return 0, chm.Keep, true }) }).join(t)
}

func TestSweepGoesOnAtOnceIfTheLoadIsDetached(t *testing.T) {
	for name, d := range detachers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, start := new(chm.Map[int, int]), time.Now()
				loader := begin(func() { m.LoadOrCompute(0, slowly(7)) })
				sweeper := begin(func() { assert.Len(t, visitedBy(sweeps["UpdateAll"], m), len(d.left)) })
				d.write(m)
				sweeper.join(t)
				assert.Zero(t, time.Since(start))
				loader.join(t)
			})
		})
	}
}

func TestSweepSeesTheValueOfALoadOfNaN(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m chm.Map[float64, int]
		m.Store(math.NaN(), 1)
		m.Store(0, 2)
		loader := begin(func() { m.LoadOrCompute(math.NaN(), slowly(3)) })
		var seen []int
		assert.Equal(t, 3, m.DeleteFunc(func(_ float64, value int) bool { seen = append(seen, value); return true }))
		loader.join(t)
		assert.ElementsMatch(t, []int{1, 2, 3}, seen)
		assert.Zero(t, m.Len())
	})
}
