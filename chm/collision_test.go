//go:build !chm_sched

package chm_test

import (
	"maps"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

func TestStoreBesideAFreedSlotMakesNoDuplicate(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		for name, set := range setters {
			m.Insert(identities(0, n+2))
			m.Delete(0)
			set(m, n+1, n+1)
			m.Delete(n + 1)
			require.False(t, both(m.Load(n+1)).OK, name)
			requireContents(t, maps.Collect(identities(1, n+1)), m)
		}
	})
}

func TestKeysOfEightHashesAreFoundStraightAway(t *testing.T) {
	const goroutines, each = 4, 250
	for name, set := range setters {
		t.Run(name, func(t *testing.T) {
			m := makeMap[int, int](truncatedHash)
			together(t, goroutines, func(id int) {
				for key := range identities(id*each, (id+1)*each) {
					set(m, key, key)
					assert.Equal(t, both(key, true), both(m.Load(key)))
				}
			})
			assert.Positive(t, m.Stats().TreeBins)
			requireContents(t, maps.Collect(identities(0, goroutines*each)), m)
		})
	}
}

func TestLongChainBecomesATreeAndBack(t *testing.T) {
	for _, h := range []hashing{constantHash, orderedHash} {
		m := makeMap[int, int](h, chm.WithGrowOnly())
		m.Insert(identities(0, 100))
		assert.Equal(t, 1, m.Stats().TreeBins)
		assert.Equal(t, 100, m.Stats().LongestBin)
		deleteKeys(m, 2, 100)
		assert.Zero(t, m.Stats().TreeBins)
		requireIntactAndWritable(t, m, 2)
	}
}

func TestTreesMergeWhenTheTableShrinks(t *testing.T) {
	expectPaths(t, "chm: tree: merged")
	// The first keys share four hashes. The others spread, and force the growth.
	const crowded, n = 200, 5000
	m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 {
		if key < crowded {
			key = key % 4 << 8
		}
		return uint64(key)
	}})
	m.Insert(identities(0, n))
	deleteKeys(m, crowded, n)
	m.DeleteFunc(func(int, int) bool { return false })
	assert.Positive(t, m.Stats().Shrinks)
	requireContents(t, maps.Collect(identities(0, crowded)), m)
}

func TestLookUpAmongEqualHashesIsLogarithmic(t *testing.T) {
	const n = 2000
	compares := 0
	m := chm.NewHashed[int, int](chm.Hasher[int]{
		Hash:    func(int, uint64) uint64 { return 1 },
		Compare: func(a, b int) int { compares++; return a - b },
	})
	m.Insert(identities(0, n))
	resume := stallCompute(t, m, n/2)
	most := 0
	for key := range n + 1 {
		compares = 0
		require.Equal(t, key < n, both(m.Load(key)).OK)
		most = max(most, compares)
	}
	resume()
	assert.Positive(t, most)
	assert.LessOrEqual(t, most, 2*bits.Len(n))
}

func TestIntegersThatDifferOnlyInHighBitsSpread(t *testing.T) {
	const width = 12
	for shift := 0; shift <= 64-width; shift += 4 {
		var m chm.Map[userID, string]
		for i := range userID(1 << width) {
			m.Store(i<<shift, "")
		}
		// Random keys put more than 32 in a bin about once in a billion bins.
		assert.LessOrEqual(t, m.Stats().LongestBin, 32, "shift %d", shift)
	}
}

// The runtime's hash of an interface leaves out its dynamic type.
func TestKeysThatDifferOnlyInDynamicTypesAreFoundQuickly(t *testing.T) {
	type key [4]any
	zeros := []any{int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0)}
	var keys []key
	for i := range 1 << 12 {
		keys = append(keys, key{zeros[i&7], zeros[i>>3&7], zeros[i>>6&7], zeros[i>>9]})
	}
	steps := 0 // a search of a tree calls Compare at each node, and here learns nothing from it
	spread, colliding := chm.New[key, int](), chm.NewHashed[key, int](chm.Hasher[key]{
		Hash:    func(key, uint64) uint64 { return 0 },
		Compare: func(key, key) int { steps++; return 0 },
	})
	for i, k := range keys {
		spread.Store(k, i)
		colliding.Store(k, i)
	}
	assert.Less(t, spread.Stats().LongestBin, 40)
	for i, k := range keys {
		steps = 0
		require.Equal(t, both(i, true), both(colliding.Load(k)))
		require.LessOrEqual(t, steps, 2*bits.Len(uint(len(keys))))
	}
}
