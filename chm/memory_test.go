//go:build !race && !chm_sched

// These tests are about memory, so the race detector would only slow them.

package chm_test

import (
	"context"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

// An object is too large to share an allocation with another.
type object [32]byte

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the first only ages what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// heapGrowth returns the bytes that build's result keeps alive.
func heapGrowth(build func() any) int64 {
	before := liveHeap()
	defer runtime.KeepAlive(build())
	return liveHeap() - before
}

// A watched map holds the only strong pointers to its keys and values.
type watched[V any] struct {
	m            eitherMap[*object, V]
	wrap         func(*object) V
	keys, values []weak.Pointer[object]
}

func (w *watched[V]) add(int) {
	key, value := new(object), new(object)
	w.m.Store(key, w.wrap(value))
	w.keys, w.values = append(w.keys, weak.Make(key)), append(w.values, weak.Make(value))
}

func requireCollected(t *testing.T, m any, pointers ...weak.Pointer[object]) {
	t.Helper()
	runtime.GC()
	for i, p := range pointers {
		if p.Value() != nil {
			t.Fatalf("object %d of %d is still reachable", i, len(pointers))
		}
	}
	runtime.KeepAlive(m)
}

func checkCollection[V any](t *testing.T, wrap func(*object) V) {
	var none V
	for _, h := range []hashing{builtInHash, truncatedHash, orderedHash} {
		for _, n := range []int{5, 400} {
			w := watched[V]{m: makeMap[*object, V](h), wrap: wrap}
			for i := range n {
				w.add(i)
			}
			w.m.Store(w.keys[0].Value(), none)
			w.m.Compute(w.keys[1].Value(), func(V, bool) (V, chm.Op) { return none, chm.Update })
			w.m.Delete(w.keys[2].Value())
			requireCollected(t, w.m, w.values[0], w.values[1], w.values[2], w.keys[2])

			w.m.UpdateAll(func(*object, V) V { return none })
			requireCollected(t, w.m, w.values...)

			w.m.DeleteFunc(func(key *object, _ V) bool { return key != w.keys[0].Value() })
			requireCollected(t, w.m, w.keys[1:]...)

			require.NotNil(t, w.keys[0].Value())
			w.m.Clear()
			requireCollected(t, w.m, w.keys[0])
		}
	}

	// Mid-resize. Only some bins have moved, so try many keys to meet both kinds.
	for range 3 {
		w := watched[V]{m: makeMap[*object, V](builtInHash), wrap: wrap}
		for i := range manyStrides {
			w.add(i)
		}
		untilResizing(t, w.m, w.add)
		for i := 0; w.m.Stats().Resizing && i < 20; i += 2 {
			w.m.Delete(w.keys[i].Value())
			w.m.Store(w.keys[i+1].Value(), none)
			requireCollected(t, w.m, w.keys[i], w.values[i], w.values[i+1])
		}
	}
}

func TestDeletedAndOverwrittenEntriesAreCollected(t *testing.T) {
	type wide struct {
		p *object
		_ [248]byte
	}
	t.Run("pointer", func(t *testing.T) { checkCollection(t, func(p *object) *object { return p }) })
	t.Run("interface", func(t *testing.T) { checkCollection(t, func(p *object) any { return p }) })
	t.Run("wide", func(t *testing.T) { checkCollection(t, func(p *object) wide { return wide{p: p} }) })
}

func TestEntriesDeletedWhileShrinkingAreCollected(t *testing.T) {
	needFullStrides(t)
	w := watched[*object]{m: makeMap[*object, *object](builtInHash), wrap: func(p *object) *object { return p }}
	for i := range 2 * manyStrides {
		w.add(i)
	}
	deleted := 0
	deleteNext := func(int) { w.m.Delete(w.keys[deleted].Value()); deleted++ }
	for deleted < manyStrides {
		deleteNext(0)
	}
	untilResizing(t, w.m, deleteNext)
	for ; w.m.Stats().Resizing; deleteNext(0) {
		requireCollected(t, w.m, w.values[:deleted]...)
	}
	requireCollected(t, w.m, w.keys[:deleted]...)
	assert.Positive(t, w.m.Stats().Shrinks)
}

func TestKeyOfAFailedLoaderIsCollected(t *testing.T) {
	var m chm.Map[*object, *object]
	m.Store(nil, nil)
	key := new(object)
	watch := weak.Make(key)
	_, _, err := m.LoadOrComputeContext(t.Context(), key, func(context.Context) (*object, error) { return key, errLoader })
	require.ErrorIs(t, err, errLoader)
	requireCollected(t, &m, watch)
}

func TestHeapFallsAfterMostKeysAreDeleted(t *testing.T) {
	needFullStrides(t)
	n := scaled(1_000_000)
	for name, empty := range map[string]func(m intMap){
		"Delete":     func(m intMap) { deleteKeys(m, 100, n) },
		"DeleteFunc": func(m intMap) { m.DeleteFunc(func(key, _ int) bool { return key >= 100 }) },
	} {
		var m chm.Map[int, int]
		peak := heapGrowth(func() any { m.Insert(identities(0, n)); return &m })
		left := peak + heapGrowth(func() any { empty(&m); return &m })
		assert.Less(t, left, peak/20, name)
		assert.Equal(t, 100, m.Len())
	}
}

func TestChurnOfFreshKeysKeepsTheHeapFlat(t *testing.T) {
	const live = 5000
	var m chm.Map[int, int]
	filled := heapGrowth(func() any { m.Insert(identities(0, live)); return &m })
	churned := heapGrowth(func() any {
		for key := range scaled(1_000_000) {
			m.Store(key+live, 0)
			m.Delete(key)
		}
		return &m
	})
	assert.Less(t, churned, 2*filled)
}

func TestSlowLoaderDoesNotHoldTheHeadsOfLaterTables(t *testing.T) {
	needFullStrides(t)
	n := scaled(300_000)
	var m chm.Map[int, int]
	defer stall(t, func(pause func()) { m.LoadOrCompute(-1, func() int { pause(); return 0 }) })()
	peak := heapGrowth(func() any { m.Insert(identities(0, n)); return &m })
	left := peak + heapGrowth(func() any { deleteKeys(&m, 0, n); return &m })
	assert.Less(t, left, peak/4)
}

func TestCostOfACapacityIsSettledWhenTheMapIsMade(t *testing.T) {
	var m *chm.Map[int, int]
	made := heapGrowth(func() any { m = chm.New[int, int](chm.WithCapacity(1 << 18)); return m })
	crept := heapGrowth(func() any {
		for key := range scaled(300_000) {
			m.Store(key, key)
			m.Delete(key)
		}
		return m
	})
	assert.Less(t, crept, made/50)
}

func TestBinsThatMoveLateTakeOneHeadEach(t *testing.T) {
	needFullStrides(t)
	const busy, n = 40, 700 // just too few for 256 bins
	var m chm.Map[int, int]
	before := heapGrowth(func() any { m.Insert(identities(0, n)); return &m })
	added := heapGrowth(func() any {
		release := make(chan struct{})
		var wg sync.WaitGroup
		for key := range busy {
			wg.Go(func() { m.Compute(key, func(int, bool) (int, chm.Op) { <-release; return 0, chm.Keep }) })
		}
		for key := n; !m.Stats().Resizing; key++ {
			wg.Go(func() { m.Store(key, key) }) // it may meet a busy bin
			runtime.Gosched()
		}
		close(release)
		wg.Wait()
		return &m
	})
	assert.Less(t, added, 10*before)
}

func TestMemoryStaysLevelWhileSomethingPausesInTheMap(t *testing.T) {
	needFullStrides(t)
	const n = 8000
	var onHash atomic.Pointer[func()]
	pausers := maps.Clone(binHolders)
	pausers["loader"] = func(m intMap, pause func()) { m.LoadOrCompute(n, func() int { pause(); return 0 }) }
	pausers["iterator"] = func(m intMap, pause func()) { m.Range(func(int, int) bool { pause(); return false }) }
	pausers["hasher"] = func(m intMap, pause func()) { onHash.Store(&pause); m.Load(n) }
	for name, pauser := range pausers {
		t.Run(name, func(t *testing.T) {
			m := withBusyKey(func(key int) {
				if key == n && onHash.Load() != nil {
					(*onHash.Swap(nil))()
				}
			})
			defer stall(t, func(pause func()) { pauser(m, pause) })()
			peak := heapGrowth(func() any { m.Insert(identities(0, n)); return m })
			deleteKeys(m, 0, n)
			crept := heapGrowth(func() any {
				for range 3 {
					m.Insert(identities(0, n))
					deleteKeys(m, 0, n)
				}
				return m
			})
			assert.Less(t, crept, peak/10)
		})
	}
}
