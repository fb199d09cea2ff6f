//go:build !chm_sched

package chm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

func TestLoadManyFillsOnlyAsManyResultsAsKeys(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		m.Store(0, 7)
		values, found := []int{-1, -1, -1, -1}, []bool{false, true, false, true}
		assert.Equal(t, 2, m.LoadMany([]int{0, n + 1, 0}, values, found))
		assert.Equal(t, []int{7, 0, 7, -1}, values)
		assert.Equal(t, []bool{true, false, true, true}, found)
		assert.Zero(t, m.LoadMany(nil, nil, nil))
	})
}

func TestLoadManyMayOverwriteItsKeys(t *testing.T) {
	const n = 50_000
	var m chm.Map[int, int]
	keys := make([]int, n)
	for key := range keys {
		keys[key] = key
		m.Store(key, n-1-key)
	}
	assert.Equal(t, n, m.LoadMany(keys, keys, nil))
	slices.Reverse(keys)
	assert.True(t, slices.IsSorted(keys) && keys[n-1] == n-1)
}

func TestLoadManyRefusesShortResultsBeforeWriting(t *testing.T) {
	for _, m := range []*chm.Map[int, int]{{}, chm.Collect(identities(0, 5))} {
		keys, values := []int{1, 2}, []int{-1, -1}
		requirePanicMatches(t, "^chm: .*LoadMany", func() { m.LoadMany(keys, values[:1], nil) })
		requirePanicMatches(t, "^chm: .*LoadMany", func() { m.LoadMany(keys, values, []bool{}) })
		assert.Equal(t, []int{-1, -1}, values)
	}
}

func TestLoadBytesAgreesWithLoadAtEveryLength(t *testing.T) {
	var m chm.Map[string, int]
	assert.Equal(t, result[int]{}, both(chm.LoadBytes(&m, nil)))
	text := []byte(strings.Repeat("0123456789", 110))
	for n := 0; n < len(text); n += 2 {
		m.Store(string(text[:n]), n)
	}
	for n := range text {
		require.Equal(t, both(n*(1-n%2), n%2 == 0), both(chm.LoadBytes(&m, text[:n])))
	}
	assert.Equal(t, both(0, true), both(chm.LoadBytes(&m, nil)))
}
