//go:build !chm_sched

package chm_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/limits"
)

// requireOnePass checks that a traversal visits no key twice, and each of the
// keys 0 to stable-1, which nobody writes.
func requireOnePass(t *testing.T, stable int, traverse func(visit func(key int))) {
	t.Helper()
	visits := map[int]int{}
	traverse(func(key int) { visits[key]++ })
	for key, count := range visits {
		if count > 1 {
			t.Fatalf("key %d was visited %d times", key, count)
		}
	}
	for key := range stable {
		if visits[key] == 0 {
			t.Fatalf("key %d was missed", key)
		}
	}
}

var traversals = map[string]func(m intMap, visit func(key int)){
	"Range":      func(m intMap, visit func(int)) { m.Range(func(key, _ int) bool { visit(key); return true }) },
	"DeleteFunc": func(m intMap, visit func(int)) { m.DeleteFunc(func(key, _ int) bool { visit(key); return false }) },
	"UpdateAll":  func(m intMap, visit func(int)) { m.UpdateAll(func(key, old int) int { visit(key); return old }) },
	"Clone": func(m intMap, visit func(int)) {
		for key := range cloneOf(m).Keys() {
			visit(key)
		}
	},
}

func TestTraversalBesideWritersRepeatsAndMissesNothing(t *testing.T) {
	for name, traverse := range traversals {
		t.Run(name, func(t *testing.T) {
			forEachHashing(t, func(t *testing.T, m intMap) {
				const stable = 3
				m.Insert(identities(0, stable))
				for _, depth := range []int{2, 40, 600} {
					stop := meanwhile(t, tide(m, stable, depth))
					for range scaled(40_000) / (depth + 20) {
						requireOnePass(t, stable, func(visit func(int)) { traverse(m, visit) })
					}
					stop()
				}
			})
		})
	}
}

func TestTraversalOfAHalfMovedTableVisitsEachKeyOnce(t *testing.T) {
	expectPaths(t, "forwarding: traversal followed a ForwardingNode")
	for name, traverse := range traversals {
		t.Run(name, func(t *testing.T) {
			m, n := halfGrown(t)
			requireOnePass(t, n, func(visit func(int)) { traverse(m, visit) })
			m, n = halfShrunk(t)
			requireOnePass(t, n, func(visit func(int)) { traverse(m, visit) })
		})
	}
}

func TestRangeCallbackMayCallEveryMethod(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		const n = 40
		m.Insert(identities(0, n))
		fresh := n
		requireOnePass(t, n, func(visit func(int)) {
			for key := range m.Keys() {
				if visit(key); key >= n {
					continue
				}
				for _, remove := range removers {
					for _, set := range setters {
						remove(m, key, key)
						set(m, key, key)
					}
				}
				m.CompareAndSwap(key, key, key)
				m.Insert(identities(fresh, fresh+10))
				fresh += 10
				for _, traverse := range traversals {
					traverse(m, func(int) {})
				}
			}
		})
		requireContents(t, maps.Collect(identities(0, fresh)), m)
		for range m.All() {
			m.Clear()
		}
		requireContents(t, nil, m)
	})
}

func TestRangeOutlivesGrowthAndShrinking(t *testing.T) {
	expectPaths(t, "chm: range: sifted a bin", "chm: range: outgrown by the table")
	const stable = 50
	for _, sizes := range [][]int{{stable, 5000}, {5000, stable}, {5000, stable, 5000}, {500, 5000, stable, 1000, stable}} {
		for _, visitsPerResize := range []int{1, 10} {
			m := chm.Collect(identities(0, sizes[0]))
			pending, visits := sizes[1:], 0
			requireOnePass(t, stable, func(visit func(int)) {
				for key := range m.Keys() {
					visit(key)
					if visits++; visits%visitsPerResize == 0 && len(pending) > 0 {
						deleteKeys(m, pending[0], m.Len())
						m.Insert(identities(m.Len(), pending[0]))
						pending = pending[1:]
					}
				}
			})
			require.Empty(t, pending)
			require.Positive(t, m.Stats().Grows+m.Stats().Shrinks)
		}
	}
}

func TestIteratorsStopWhenAskedAndCanBeReused(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		all, keys, values := m.All(), m.Keys(), m.Values()
		for stop := 1; stop <= n; stop++ {
			var calls [3]int
			all(func(int, int) bool { calls[0]++; return calls[0] < stop })
			keys(func(int) bool { calls[1]++; return calls[1] < stop })
			values(func(int) bool { calls[2]++; return calls[2] < stop })
			require.Equal(t, [3]int{stop, stop, stop}, calls)
		}
		m.UpdateAll(func(key, _ int) int { return -key })
		m.Store(n, -n)
		assert.Equal(t, n, slices.Max(slices.Collect(keys)))
		assert.Equal(t, -n, slices.Min(slices.Collect(values)))
	})
}

func TestAbruptExitFromRangeHoldsNothing(t *testing.T) {
	m := chm.Collect(identities(0, limits.HeadSlots))
	for _, exit := range abruptExits {
		exit.requireEnds(t, func() { m.Range(func(int, int) bool { exit.leave(); return true }) })
	}
	requireIntactAndWritable(t, m, limits.HeadSlots)
}

func requireAnyKeyMayComeFirst[V any](t *testing.T) {
	for _, h := range []hashing{builtInHash, constantHash} {
		for _, n := range []int{2, limits.HeadSlots - 1, 20, 100, scaled(2000)} {
			m, firsts := makeMap[int, V](h), map[int]bool{}
			for key := range n {
				m.Store(key, *new(V))
			}
			for try := 0; len(firsts) < n && try < 2000*n; try++ {
				m.Range(func(key int, _ V) bool { firsts[key] = true; return false })
			}
			require.Equal(t, n, len(firsts), "keys that came first, with the %s hash", h.name)
		}
	}
}

func TestAnyKeyMayComeFirst(t *testing.T) {
	requireAnyKeyMayComeFirst[int](t)
	requireAnyKeyMayComeFirst[wideValue](t)
}
