//go:build !chm_sched

package chm_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/chm"
)

type anyMap = syncMap[any, any]

var syncMapCalls = map[string]func(m anyMap, key, old, value any) any{
	"Load":             func(m anyMap, key, _, _ any) any { return both(m.Load(key)) },
	"Store":            func(m anyMap, key, _, value any) any { m.Store(key, value); return nil },
	"LoadOrStore":      func(m anyMap, key, _, value any) any { return both(m.LoadOrStore(key, value)) },
	"LoadAndDelete":    func(m anyMap, key, _, _ any) any { return both(m.LoadAndDelete(key)) },
	"Delete":           func(m anyMap, key, _, _ any) any { m.Delete(key); return nil },
	"Swap":             func(m anyMap, key, _, value any) any { return both(m.Swap(key, value)) },
	"CompareAndSwap":   func(m anyMap, key, old, value any) any { return m.CompareAndSwap(key, old, value) },
	"CompareAndDelete": func(m anyMap, key, old, _ any) any { return m.CompareAndDelete(key, old) },
}

// observe describes what a call returns, or the fact that the runtime refused it.
func observe(call func() any) (seen string) {
	defer func() {
		if r := recover(); r != nil {
			_, fromRuntime := r.(runtime.Error)
			seen = fmt.Sprint("panic, runtime error: ", fromRuntime)
		}
	}()
	return fmt.Sprintf("%#v", call())
}

func listing(m anyMap) (lines []string) {
	for key, value := range m.Range {
		lines = append(lines, fmt.Sprintf("%T %#v: %#v", key, key, value))
	}
	slices.Sort(lines)
	return lines
}

func TestMapOfAnyMatchesSyncMap(t *testing.T) {
	keys := rapid.SampledFrom([]any{nil, 0, 1, int8(1), "", "a", 0.0, negativeZero, asPointer(1), asType(1), []int{1}, [1]any{[]int{}}})
	values := rapid.SampledFrom([]any{nil, 1, "a", math.NaN(), []int{1}, map[int]int{}})
	rapid.Check(t, func(t *rapid.T) {
		ours, theirs := makeMap[any, any](rapid.SampledFrom(hashings).Draw(t, "hashing")), new(sync.Map)
		actions := map[string]func(*rapid.T){
			"":      func(t *rapid.T) { require.Equal(t, listing(theirs), listing(ours)) },
			"Clear": func(*rapid.T) { ours.Clear(); theirs.Clear() },
			"Fill": func(t *rapid.T) {
				for key := range rapid.IntRange(0, 50).Draw(t, "keys") {
					ours.Store(key, key)
					theirs.Store(key, key)
				}
			},
		}
		for name, call := range syncMapCalls {
			actions[name] = func(t *rapid.T) {
				key, old, value := keys.Draw(t, "key"), values.Draw(t, "old"), values.Draw(t, "value")
				want := observe(func() any { return call(theirs, key, old, value) })
				require.Equal(t, want, observe(func() any { return call(ours, key, old, value) }))
				if strings.HasPrefix(want, "panic") {
					// A comparison that panics can leave a sync.Map locked.
					broken := theirs
					theirs = new(sync.Map)
					broken.Range(func(key, value any) bool { theirs.Store(key, value); return true })
				}
			}
		}
		t.Repeat(actions)
		requireSound(t, ours)
	})
}

func TestNilKeyAndNilValueAreStored(t *testing.T) {
	var m chm.Map[any, any]
	m.Store(nil, nil)
	assert.Equal(t, both[any](nil, true), both(m.Load(nil)))
	assert.True(t, m.CompareAndSwap(nil, nil, 1))
	assert.False(t, m.CompareAndSwap("absent", nil, 1))
	assert.False(t, m.CompareAndDelete("absent", nil))
	requireContents(t, map[any]any{nil: 1}, &m)
}

func TestUnhashableKeyPanicsEvenOnAnEmptyMap(t *testing.T) {
	for name, call := range syncMapCalls {
		t.Run(name, func(t *testing.T) {
			for _, key := range []any{[]int{}, map[int]int{}, func() {}, struct{ f func() }{}, [1]any{[]int{}}} {
				var m chm.Map[any, any]
				for range 2 {
					requirePanicMatches(t, "unhashable", func() { call(&m, key, 1, 2) })
					m.Store(1, 1)
				}
				requireContents(t, map[any]any{1: 1}, &m)
			}
		})
	}
}

func TestUnhashableKeyPanicsEvenIfTheContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var m chm.Map[any, any]
	requirePanicMatches(t, "unhashable", func() {
		_, _, _ = m.LoadOrComputeContext(ctx, []int{}, func(context.Context) (any, error) { return 1, nil })
	})
}

func TestComparingUncomparableValuesPanicsOnlyWhenTheyMeet(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m eitherMap[any, any]) {
		m.Store("number", 1)
		m.Store("slice", []int{1})
		for _, name := range []string{"CompareAndSwap", "CompareAndDelete"} {
			call := syncMapCalls[name]
			assert.Equal(t, false, call(m, "absent", []int{1}, 2))
			assert.Equal(t, false, call(m, "number", []int{1}, 2))
			requirePanicMatches(t, "uncomparable", func() { call(m, "slice", []int{1}, 2) })
		}
		assert.Equal(t, both[any]([]int{1}, true), both(m.Swap("slice", 2)))
		requireContents(t, map[any]any{"number": 1, "slice": 2}, m)
	})
}

func TestValuesNeedNotBeComparable(t *testing.T) {
	var m chm.Map[int, []int]
	m.Store(1, []int{1})
	requirePanicMatches(t, "comparable", func() { m.CompareAndSwap(1, nil, nil) })
	assert.Equal(t, []int{1, 2}, m.Merge(1, []int{2}, func(old, value []int) []int { return append(old, value...) }))
}

// Programs embed sync.Map, and such a method would change how they print and encode.
func TestMapPromotesNoFormattingMethod(t *testing.T) {
	var m any = new(chm.Map[int, int])
	assert.NotImplements(t, (*fmt.Stringer)(nil), m)
	assert.NotImplements(t, (*interface{ MarshalJSON() ([]byte, error) })(nil), m)
}
