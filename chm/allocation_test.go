//go:build !race && !chm_checks && !chm_tiny && !chm_sched

// The builds left out allocate on their own account, or change the sizes measured.

package chm_test

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
)

func assertNoAllocation(t *testing.T, what string, f func()) {
	t.Helper()
	assert.Zero(t, testing.AllocsPerRun(20, f), what)
}

// assertSteadyState checks the calls that add and remove no key.
func assertSteadyState[K, V comparable](t *testing.T, key func(int) K, value func(int) V) {
	for _, n := range []int{1, 8, maxKeySpace - 1} {
		var m chm.Map[K, V]
		keys, values := make([]K, n), make([]V, n)
		for i := range keys {
			keys[i] = key(i)
			m.Store(keys[i], value(1))
		}
		absent, v, ctx := key(n), value(2), t.Context()
		loader := func(context.Context) (V, error) { return values[0], nil } // it escapes, so it is made once
		calls := map[string]func(K){
			"Load":          func(k K) { m.Load(k); m.Load(absent) },
			"LoadOrStore":   func(k K) { m.LoadOrStore(k, v) },
			"LoadOrCompute": func(k K) { m.LoadOrCompute(k, func() V { return values[0] }) },
			"LoadOrComputeContext": func(k K) {
				_, _, _ = m.LoadOrComputeContext(ctx, k, loader)
			},
			"Delete of an absent key": func(K) { m.Delete(absent) },
			"Store":                   func(k K) { m.Store(k, v) },
			"Swap":                    func(k K) { m.Swap(k, v) },
			"CompareAndSwap":          func(k K) { m.Store(k, v); m.CompareAndSwap(k, v, v) },
			"Compute":                 func(k K) { m.Compute(k, func(V, bool) (V, chm.Op) { return v, chm.Update }) },
			"Merge":                   func(k K) { m.Merge(k, v, func(_, _ V) V { return v }) },
		}
		of := " on " + reflect.TypeOf(&m).String()
		for name, call := range calls {
			assertNoAllocation(t, name+of, func() {
				for _, k := range keys {
					call(k)
				}
			})
		}
		assertNoAllocation(t, "LoadMany"+of, func() { m.LoadMany(keys, values, nil) })
		assertNoAllocation(t, "Range"+of, func() {
			i := 0
			m.Range(func(_ K, value V) bool { values[i] = value; i++; return true })
		})
	}
}

func TestReadsAndOverwritesDoNotAllocate(t *testing.T) {
	assertSteadyState(t, asNumber[int], asNumber[int])
	assertSteadyState(t, asNumber[int], asString)
	assertSteadyState(t, asString, asHalves)
	assertSteadyState(t, asString, asPointer)
	assertSteadyState(t, asString, asAnyValue)
	assertSteadyState(t, asType, asPointer)
	assertSteadyState(t, asRoute, asPointer)
	assertSteadyState(t, func(i int) any { return asRoute(i) }, asAnyValue)
	assertSteadyState(t, asString, asWide)
}

func TestLookUpKeysStayOnTheStack(t *testing.T) {
	var boxed chm.Map[any, any]
	var routes chm.Map[route, *int]
	boxed.Store(1000, 1)
	routes.Store(route{}, nil)
	number, bytes := 1000, []byte("short")
	assertNoAllocation(t, "an int as any", func() { number++; boxed.Load(number) })
	assertNoAllocation(t, "string(bytes) as any", func() { boxed.Load(string(bytes)) })
	assertNoAllocation(t, "string(bytes) in a struct", func() { routes.Load(route{host: string(bytes)}) })
}

func TestLoadBytesDoesNotAllocateAtAnyLength(t *testing.T) {
	var m chm.Map[string, *int]
	for _, n := range []int{0, 1, 32, 33, 240, 241, 5000} {
		key := []byte(strings.Repeat("k", n))
		m.Store(string(key), nil)
		assertNoAllocation(t, "LoadBytes", func() { chm.LoadBytes(&m, key) })
	}
}

func TestIterationWithACapturingClosureDoesNotAllocate(t *testing.T) {
	for _, m := range []*chm.Map[int, int]{{}, chm.Collect(identities(0, 10_000))} {
		assertNoAllocation(t, "All, Keys and Values", func() {
			sum := 0
			for key, value := range m.All() {
				sum += key + value
			}
			for key := range m.Keys() {
				sum += key
			}
			for value := range m.Values() {
				sum += value
			}
		})
	}
}

func TestCountingAndChurnDoNotAllocate(t *testing.T) {
	m := chm.Collect(identities(0, 1000))
	assertNoAllocation(t, "Add", func() { chm.Add(m, 1, 1) })
	assertNoAllocation(t, "Len", func() { m.Len() })
	assertNoAllocation(t, "Delete and Store", func() { m.Delete(1); m.Store(1, 1) })
}

func TestEmptyMapAllocatesNothing(t *testing.T) {
	fresh, next := make([]chm.Map[string, *int], 100), 0
	assertNoAllocation(t, "reading a zero map", func() {
		m := &fresh[next]
		next++
		m.Load("key")
		m.Delete("key")
		m.CompareAndSwap("key", nil, nil)
		m.Range(func(string, *int) bool { return true })
		m.Len()
		m.Clear()
	})
}

func TestFirstStoreAllocatesOnce(t *testing.T) {
	fresh, next := make([]chm.Map[string, *int], 100), 0
	assert.EqualValues(t, 1, testing.AllocsPerRun(20, func() { fresh[next].Store("key", nil); next++ }))
}

func TestSmallMapIsClearedAndReusedWithNoGarbage(t *testing.T) {
	var m chm.Map[string, *int]
	assertNoAllocation(t, "Store and Clear", func() { m.Store("a", nil); m.Store("b", nil); m.Clear() })
	requireContents(t, nil, &m)
}

func TestMapOfThreeEntriesFitsIn400Bytes(t *testing.T) {
	const count = 5000
	kept := make([]*chm.Map[string, *int], count)
	size := heapGrowth(func() any {
		for i := range kept {
			kept[i] = chm.New[string, *int]()
			for _, key := range []string{"a", "b", "c"} {
				kept[i].Store(key, nil)
			}
		}
		return kept
	})
	assert.LessOrEqual(t, size/count, int64(400))
}

func TestSetSpendsNoMemoryOnValues(t *testing.T) {
	const n = 50_000
	set := heapGrowth(func() any {
		s := new(chm.Set[int])
		for key := range n {
			s.Add(key)
		}
		return s
	})
	withValues := heapGrowth(func() any { return chm.Collect(identities(0, n)) })
	assert.Less(t, set, withValues*4/5)
}

// bytesAllocated counts garbage too.
func bytesAllocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestOverwriteOfALargeValueCostsNothingForEachMapAndProcessor(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	all := make([]chm.Map[string, wideValue], 20_000)
	storeInEach := func() {
		for i := range all {
			all[i].Store("key", asWide(i))
		}
	}
	made := bytesAllocated(storeInEach)
	assert.Less(t, bytesAllocated(storeInEach), made/20)
}

func TestKeysOfAHugeEntryAllocatesAboutThatEntry(t *testing.T) {
	const size = 10 << 20
	var m chm.Map[int, [size]byte]
	m.Store(7, [size]byte{})
	var keys []int
	allocated := bytesAllocated(func() { keys = slices.Collect(m.Keys()) })
	assert.Equal(t, []int{7}, keys)
	assert.Less(t, allocated, uint64(size*3/2))
}

func TestHitOfBytesDoesNotAllocateAtAnyLength(t *testing.T) {
	m := chm.NewHashed[[]byte, int](chm.BytesHasher())
	for _, n := range []int{0, 1, 32, 33, 240, 241, 5000} {
		m.Store(make([]byte, n), n)
		key := make([]byte, n)
		assertNoAllocation(t, "Load and Store", func() {
			value, _ := m.Load(key)
			m.Store(key, value)
		})
		assert.Equal(t, both(n, true), both(m.Load(key)))
	}
}

func TestHasherOfDoesNotAllocate(t *testing.T) {
	m, key := chm.NewHashed[path, int](chm.HasherOf[path](pathHasher{})), asPath(100)
	m.Store(asPath(100), 1)
	assertNoAllocation(t, "Load and Store", func() {
		value, _ := m.Load(key)
		m.Store(key, value)
	})
	assert.Equal(t, both(1, true), both(m.Load(key)))
}

func TestRandomAndPopDoNotAllocate(t *testing.T) {
	m := chm.Collect(identities(0, 1000))
	assertNoAllocation(t, "Random", func() { m.Random() })
	assertNoAllocation(t, "Pop", func() { m.Pop() })
}
