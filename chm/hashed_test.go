//go:build !chm_sched

package chm_test

import (
	"bytes"
	"context"
	"hash/maphash"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

// A path is a struct that has no ==.
type path struct {
	rooted bool
	steps  []int
}

func asPath(i int) path { return path{i%2 == 0, []int{i / 20, i / 2 % 10}} }

// pathHasher has the shape of Go 1.27's maphash.Hasher.
type pathHasher struct{}

func (pathHasher) Equal(a, b path) bool {
	return a.rooted == b.rooted && slices.Equal(a.steps, b.steps)
}

func (pathHasher) Hash(h *maphash.Hash, p path) {
	for _, step := range p.steps {
		maphash.WriteComparable(h, step)
	}
}

var caseBlind = chm.Hasher[string]{
	Hash:    func(key string, _ uint64) uint64 { return maphash.String(testSeed, strings.ToLower(key)) },
	Equal:   strings.EqualFold,
	Compare: func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) },
}

// checkHasher runs the model with h, and with h's hash cut short or its Compare left out.
func checkHasher[K any](t *testing.T, h chm.Hasher[K], key func(int) K, id func(K) any) {
	checkModel(t, key, id, asNumber[int], func(t *rapid.T, options []chm.Option) eitherMap[K, int] {
		weakened, mask := h, rapid.SampledFrom([]uint64{math.MaxUint64, 63, 3}).Draw(t, "mask")
		weakened.Hash = func(key K, seed uint64) uint64 { return h.Hash(key, seed) & mask }
		if rapid.Bool().Draw(t, "no Compare") {
			weakened.Compare = nil
		}
		return chm.NewHashed[K, int](weakened, options...)
	})
}

func TestKeysWithTheirOwnEqualityMatchABuiltInMap(t *testing.T) {
	expectPaths(t, "chm: tree: treeified", "chm: tree: split", "chm: tree: untreeified")
	t.Run("bytes", func(t *testing.T) {
		checkHasher(t, chm.BytesHasher(), func(i int) []byte { return []byte(asString(i)) }, func(key []byte) any { return string(key) })
	})
	t.Run("case-blind", func(t *testing.T) {
		spell := func(i int) string { return []string{"key", "Key", "KEY"}[rand.IntN(3)] + strconv.Itoa(i) }
		checkHasher(t, caseBlind, spell, func(key string) any { return strings.ToLower(key) })
	})
	t.Run("struct", func(t *testing.T) {
		checkHasher(t, chm.HasherOf[path](pathHasher{}), asPath, func(p path) any { return [3]any{p.rooted, p.steps[0], p.steps[1]} })
	})
}

func TestHashedMapHasEveryMethodOfMap(t *testing.T) {
	names := func(of reflect.Type) (all []string) {
		for method := range of.Methods() {
			all = append(all, method.Name)
		}
		return all
	}
	assert.Equal(t, names(reflect.TypeFor[*chm.Map[int, int]]()), names(reflect.TypeFor[*chm.HashedMap[int, int]]()))
}

func TestOverwriteKeepsTheLatestSpellingOfAKey(t *testing.T) {
	m := chm.NewHashed[string, int](caseBlind)
	m.Store("go", 1)
	m.Store("GO", 2)
	m.LoadOrStore("Go", 3)
	assert.Equal(t, map[string]int{"GO": 2}, maps.Collect(m.All()))
}

func TestEqualKeysShareOneLoadAndOneInvalidation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := chm.NewHashed[[]byte, int](chm.BytesHasher())
		var calls atomic.Int32
		load := func(context.Context) (int, error) { time.Sleep(time.Second); return int(calls.Add(1)), nil }
		together(t, 5, func(int) {
			value, _, err := m.LoadOrComputeContext(t.Context(), []byte("shared"), load)
			assert.NoError(t, err)
			assert.Equal(t, 1, value)
		})
		assert.Equal(t, both(1, true), both(m.LoadOrCompute([]byte("shared"), func() int { return 2 })))

		m.LoadOrCompute([]byte("stale"), func() int { m.Delete([]byte("stale")); return 3 })
		assert.False(t, both(m.Load([]byte("stale"))).OK)
	})
}

func TestParallelWalksTakeKeysThatAreNotComparable(t *testing.T) {
	const n = 1000
	m := chm.NewHashed[[]byte, int](chm.BytesHasher())
	for i := range n {
		m.Store([]byte(strconv.Itoa(i)), i)
	}
	var visits [n]atomic.Int32
	require.NoError(t, chm.ForEach(t.Context(), m, 3, func(_ []byte, i int) error { visits[i].Add(1); return nil }))
	for i := range visits {
		require.EqualValues(t, 1, visits[i].Load(), "visits of key %d", i)
	}

	key, found, err := chm.Search(t.Context(), m, 3, func(key []byte, i int) (string, bool) { return string(key), i == 617 })
	require.NoError(t, err)
	assert.Equal(t, both("617", true), both(key, found))

	digits, err := chm.Reduce(t.Context(), m, 3, 0, func(key []byte, _ int) int { return len(key) }, sumOfTwo)
	require.NoError(t, err)
	assert.Equal(t, 10+90*2+900*3, digits)
}

func TestMisuseOfAHashedMapPanicsWithItsCause(t *testing.T) {
	requirePanicMatches(t, "^chm: .*Hash is nil", func() { chm.NewHashed[[]byte, int](chm.Hasher[[]byte]{Equal: bytes.Equal}) })
	requirePanicMatches(t, `^chm: .*Equal is nil.*\[\]uint8`, func() {
		chm.NewHashed[[]byte, int](chm.Hasher[[]byte]{Hash: chm.BytesHasher().Hash})
	})
	requirePanicMatches(t, "^chm: HasherOf: .*nil", func() { chm.HasherOf[path](nil) })
	requirePanicMatches(t, "^chm: .*Option is nil", func() { chm.NewHashed[[]byte, int](chm.BytesHasher(), nil) })

	var zero chm.HashedMap[[]byte, int]
	requirePanicMatches(t, "^chm: .*NewHashed", func() { zero.Store(nil, 1) })
	requirePanicMatches(t, "^chm: .*NewHashed", func() { zero.Load(nil) })
}

func TestNilCallbackPanicsAndChangesNothing(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		m.Insert(identities(0, 3))
		for _, call := range []func(){
			func() { m.Compute(0, nil) }, func() { m.Merge(0, 0, nil) }, func() { m.Insert(nil) },
			func() { m.ComputeAll(nil) }, func() { m.DeleteFunc(nil) }, func() { m.UpdateAll(nil) },
			func() { m.LoadOrCompute(3, nil) },
		} {
			requirePanicMatches(t, "^chm: .* is nil", call)
		}
		requireIntactAndWritable(t, m, 3)
	})
}
