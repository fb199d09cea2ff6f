//go:build !chm_sched

package chm_test

import (
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/chm"
)

func TestSetMatchesABuiltInMap(t *testing.T) {
	keys := rapid.SliceOf(rapid.IntRange(0, 100))
	rapid.Check(t, func(t *rapid.T) {
		var set chm.Set[int]
		want := map[int]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"Add": func(t *rapid.T) {
				for _, key := range keys.Draw(t, "keys") {
					requireSame(t, !want[key], set.Add(key))
					want[key] = true
				}
			},
			"Remove": func(t *rapid.T) {
				for _, key := range keys.Draw(t, "keys") {
					requireSame(t, want[key], set.Remove(key))
					delete(want, key)
				}
			},
			"Contains": func(t *rapid.T) {
				for _, key := range keys.Draw(t, "keys") {
					requireSame(t, want[key], set.Contains(key))
				}
			},
			"Clear": func(*rapid.T) { set.Clear(); clear(want) },
			"": func(t *rapid.T) {
				requireSame(t, len(want), set.Len())
				require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(set.All()))
			},
		})
	})
}

func TestSetReportsEachChangeToOneGoroutine(t *testing.T) {
	const n = 5000
	var set chm.Set[int]
	for _, change := range []func(int) bool{set.Add, set.Remove} {
		var changes atomic.Int32
		together(t, 4, func(int) {
			for key := range n {
				callIf(change(key), func() { changes.Add(1) })
			}
		})
		assert.Equal(t, int32(n), changes.Load())
	}
	assert.Zero(t, set.Len())
}
