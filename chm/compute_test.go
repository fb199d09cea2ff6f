//go:build !chm_sched

package chm_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

// stallCompute leaves a Compute of key inside its callback, holding the key's
// bin. Once resumed, it stores the key as its own value.
func stallCompute(t *testing.T, m intMap, key int) (resume func()) {
	return stall(t, func(pause func()) {
		m.Compute(key, func(int, bool) (int, chm.Op) { pause(); return key, chm.Update })
	})
}

// requireIntactAndWritable checks that m holds the keys 0 to n-1, and can still
// be overwritten, grown and emptied.
func requireIntactAndWritable(t *testing.T, m intMap, n int) {
	t.Helper()
	requireContents(t, maps.Collect(identities(0, n)), m)
	spawn(func() { m.Insert(identities(0, 300)) }).join(t)
	requireContents(t, maps.Collect(identities(0, 300)), m)
	spawn(func() { deleteKeys(m, 0, 300) }).join(t)
	requireContents(t, nil, m)
}

// lockedCallbacks are the methods that call back under a bin's lock. Each runs
// f, if key is present, and otherwise changes nothing.
var lockedCallbacks = map[string]func(m intMap, key int, f func()){
	"Compute": func(m intMap, key int, f func()) {
		m.Compute(key, func(int, bool) (int, chm.Op) { f(); return 0, chm.Keep })
	},
	"Merge": func(m intMap, key int, f func()) {
		m.Merge(key, 0, func(old, _ int) int { f(); return old })
	},
	"DeleteFunc": func(m intMap, key int, f func()) {
		m.DeleteFunc(func(visited, _ int) bool { callIf(visited == key, f); return false })
	},
	"UpdateAll": func(m intMap, key int, f func()) {
		m.UpdateAll(func(visited, old int) int { callIf(visited == key, f); return old })
	},
}

func callIf(condition bool, f func()) {
	if condition {
		f()
	}
}

func TestAbruptExitFromACallbackChangesNothing(t *testing.T) {
	expectPaths(t, "chm: write: callback did not return")
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for _, exit := range abruptExits {
			exit.requireEnds(t, func() { lockedCallbacks["Compute"](m, n, exit.leave) })
			if n == 0 {
				continue
			}
			for _, call := range lockedCallbacks {
				exit.requireEnds(t, func() { call(m, n-1, exit.leave) })
			}
		}
		requireIntactAndWritable(t, m, n)
	})
}

func TestAbruptExitFromACallbackWakesItsWaiters(t *testing.T) {
	for _, exit := range abruptExits {
		var m chm.Map[int, int]
		resume := stall(t, func(pause func()) {
			defer func() { _ = recover() }()
			lockedCallbacks["Compute"](&m, 0, func() { pause(); exit.leave() })
		})
		waiter := spawn(func() { m.Store(0, 0) })
		waiter.requireBlocked(t)
		resume()
		waiter.join(t)
		requireIntactAndWritable(t, &m, 1)
	}
}

func TestUnknownOpPanicsAndChangesNothing(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for _, key := range []int{0, n} {
			requirePanicMatches(t, "^chm: .*Op", func() { m.Compute(key, func(int, bool) (int, chm.Op) { return -1, 3 }) })
		}
		if n > 0 {
			requirePanicMatches(t, "^chm: .*Op", func() { m.ComputeAll(func(int, int) (int, chm.Op, bool) { return -1, 3, false }) })
		}
		requireIntactAndWritable(t, m, n)
	})
}

func TestCallbackThatWritesItsOwnKeyPanics(t *testing.T) {
	const cause = "(?i)callback"
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for _, set := range setters {
			requirePanicMatches(t, cause, func() { lockedCallbacks["Compute"](m, n, func() { set(m, n, -1) }) })
		}
		if n > 0 {
			for _, call := range lockedCallbacks {
				requirePanicMatches(t, cause, func() { call(m, 0, func() { m.Store(0, -1) }) })
				for _, remove := range removers {
					requirePanicMatches(t, cause, func() { call(m, 0, func() { remove(m, 0, 0) }) })
				}
			}
		}
		requireIntactAndWritable(t, m, n)
	})
}

// requireReadable checks every call that must not wait for a writer, on a map
// of the keys 0 to n-1.
func requireReadable(t *testing.T, m intMap, n int) {
	const absent = -7
	for key := range n {
		assert.Equal(t, both(key, true), both(m.Load(key)))
		assert.Equal(t, both(key, true), both(m.LoadOrStore(key, -1)))
		assert.Equal(t, both(key, true), both(m.LoadOrCompute(key, func() int { return -1 })))
		setters["LoadOrComputeContext"](m, key, -1)
	}
	assert.Equal(t, result[int]{}, both(m.Load(n)))
	assert.Equal(t, result[int]{}, both(m.LoadAndDelete(absent)))
	m.Delete(absent)
	assert.Equal(t, min(n, 1), m.LoadMany([]int{0, n}, make([]int, 2), nil))
	assert.Equal(t, n, m.Len())
	assert.Equal(t, n, m.Stats().Len)
	assert.Equal(t, maps.Collect(identities(0, n)), maps.Collect(m.All()))
	assert.Equal(t, n, cloneOf(m).Len())
}

func TestStalledWriterHoldsUpNoReader(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for _, key := range []int{n, 0} {
			resume := stallCompute(t, m, key)
			spawn(func() { requireReadable(t, m, m.Len()) }).join(t)
			resume()
		}
		requireIntactAndWritable(t, m, n+1)
	})
}

func TestCallbackMayReadTheMap(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for name, call := range lockedCallbacks {
			if n > 0 || name == "Compute" {
				spawn(func() { call(m, 0, func() { requireReadable(t, m, n) }) }).join(t)
			}
		}
	})
}

func TestWritersOfAKeyWaitForItsCallback(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		resume := stallCompute(t, m, n)
		waiter := spawn(func() { assert.Equal(t, both(n, true), both(m.Swap(n, n))) })
		waiter.requireBlocked(t)
		resume()
		waiter.join(t)
		requireIntactAndWritable(t, m, n+1)
	})
}

func TestClearDoesNotWaitForACallback(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		resume := stallCompute(t, m, n)
		spawn(m.Clear).join(t)
		resume()
		require.LessOrEqual(t, m.Len(), 1)
		m.Delete(n)
		requireIntactAndWritable(t, m, 0)
	})
}

func TestAddSumsEveryKindOfNumber(t *testing.T) {
	type level int8
	var levels chm.Map[int8, level]
	assert.Equal(t, level(100), chm.Add(&levels, 1, 100))
	assert.Equal(t, level(-56), chm.Add(&levels, 1, 100))
	assert.Zero(t, chm.Add(&levels, 1, 56))
	assert.Equal(t, both(level(0), true), both(levels.Load(1)), "a sum of zero stays in the map")

	var floats chm.Map[string, float64]
	chm.Add(&floats, "x", 1.5)
	assert.Equal(t, -0.5, chm.Add(&floats, "x", -2))
}
