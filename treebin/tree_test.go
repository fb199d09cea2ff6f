package treebin

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func contents(tree *Tree[int, int]) map[int]int {
	got := map[int]int{}
	for e := range tree.All {
		got[e.Key] = e.Value
	}
	return got
}

// colliding returns a tree of the keys 0 to n-1, which all have the zero rank.
func colliding(n int, compare func(a, b int) int) *Tree[int, int] {
	tree := New[int, int](compare)
	for key := range n {
		tree = tree.Insert(Rank{}, key, key)
	}
	return tree
}

func TestEveryVersionMatchesItsModel(t *testing.T) {
	compares := []func(a, b int) int{nil, cmp.Compare[int], func(a, b int) int { return b/8 - a/8 }}
	rapid.Check(t, func(t *rapid.T) {
		masks := rapid.SampledFrom([]uint64{0, 3, math.MaxUint64})
		hashMask, tieMask := masks.Draw(t, "hash mask"), masks.Draw(t, "tie mask")
		rank := func(key int) Rank {
			return Rank{uint64(key) * 0x9e3779b97f4a7c15 >> 7 & hashMask, uint64(key) * 0xd6e8feb86659fd93 >> 9 & tieMask}
		}
		tree := New[int, int](compares[rapid.IntRange(0, len(compares)-1).Draw(t, "compare")])
		model := map[int]int{}
		versions := map[*Tree[int, int]]map[int]int{}
		keys := rapid.SliceOfN(rapid.IntRange(0, 150), 1, 30)

		t.Repeat(map[string]func(*rapid.T){
			"store": func(t *rapid.T) {
				value := rapid.Int().Draw(t, "value")
				for _, key := range keys.Draw(t, "keys") {
					if e := tree.Find(rank(key), key); e != nil {
						tree = tree.Replace(e, key, value)
					} else {
						tree = tree.Insert(rank(key), key, value)
					}
					model[key] = value
					require.NoError(t, tree.Check())
				}
			},
			"delete": func(t *rapid.T) {
				older := tree
				for _, key := range keys.Draw(t, "keys") {
					if _, ok := model[key]; ok {
						tree = tree.Delete(older.Find(rank(key), key))
						delete(model, key)
						require.NoError(t, tree.Check())
					}
				}
			},
			"split": func(t *rapid.T) {
				bit := uint64(1) << rapid.IntRange(0, 5).Draw(t, "bit")
				low, high := tree.Split(bit)
				keepHigh := rapid.Bool().Draw(t, "keep high")
				require.Equal(t, tree.Len(), low.Len()+high.Len())
				if tree = low; keepHigh {
					tree = high
				}
				maps.DeleteFunc(model, func(key, _ int) bool { return (rank(key).Hash&bit != 0) != keepHigh })
			},
			"": func(t *rapid.T) {
				require.NoError(t, tree.Check())
				require.Equal(t, len(model), tree.Len())
				for key := range 151 {
					want, ok := model[key]
					if e := tree.Find(rank(key), key); (e != nil) != ok || ok && e.Value != want {
						t.Fatalf("Find(%d) = %v, want %d, %t", key, e, want, ok)
					}
				}
				versions[tree] = maps.Clone(model)
			},
		})
		for version, want := range versions {
			require.NoError(t, version.Check())
			require.Equal(t, want, contents(version), "a later write changed this version")
		}
	})
}

func TestOrderIsHashThenCompareThenTieThenInsertion(t *testing.T) {
	tree := New[string, int](func(a, b string) int { return len(a) - len(b) }).
		Insert(Rank{1, 0}, "e", 5).
		Insert(Rank{0, 0}, "dd", 4).
		Insert(Rank{0, 9}, "z", 2).
		Insert(Rank{0, 9}, "b", 3).
		Insert(Rank{0, 1}, "y", 1)
	var values []int
	for e := range tree.All {
		values = append(values, e.Value)
	}
	assert.Equal(t, []int{1, 2, 3, 4, 5}, values)
}

func TestAllStopsWhenAsked(t *testing.T) {
	tree := colliding(20, nil)
	for stop := 1; stop <= tree.Len(); stop++ {
		calls := 0
		tree.All(func(*Entry[int, int]) bool { calls++; return calls < stop })
		assert.Equal(t, stop, calls)
	}
}

func TestFindAmongEqualHashesIsLogarithmic(t *testing.T) {
	const n = 1 << 12
	calls := 0
	tree := colliding(n, func(a, b int) int { calls++; return a - b })
	for key := -1; key <= n; key++ {
		calls = 0
		tree.Find(Rank{}, key)
		require.LessOrEqual(t, calls, 2*bits.Len(n))
	}
}

func TestSplitBalancesEverySizeWithoutCompare(t *testing.T) {
	calls := 0
	tree := New[int, int](func(a, b int) int { calls++; return a - b })
	for key := range 300 {
		tree = tree.Insert(Rank{Hash: uint64(key % 2)}, key, key)
		calls = 0
		low, high := tree.Split(1)
		require.NoError(t, low.Check())
		require.NoError(t, high.Check())
		require.Equal(t, []int{key/2 + 1, (key + 1) / 2}, []int{low.Len(), high.Len()})
		require.Zero(t, calls)
	}
}

func TestPanicInCompareLeavesTheTreeIntact(t *testing.T) {
	fuse := -1
	tree := colliding(100, func(a, b int) int {
		if fuse--; fuse == 0 {
			panic("compare")
		}
		return a - b
	})
	want, last := contents(tree), tree.Find(Rank{}, 99)
	for depth := 1; depth <= 4; depth++ {
		for _, write := range []func(){
			func() { tree.Insert(Rank{}, 100, 0) },
			func() { tree.Replace(last, 99, 0) },
			func() { tree.Delete(last) },
		} {
			fuse = depth
			require.PanicsWithValue(t, "compare", write)
			require.NoError(t, tree.Check())
			require.Equal(t, want, contents(tree))
		}
	}
}

func TestWritingAnAbsentEntryPanics(t *testing.T) {
	tree := colliding(10, nil)
	e := tree.Find(Rank{}, 3)
	tree = tree.Delete(e)
	const message = "treebin: the entry is not in the tree, or the keys' Compare is not a consistent order"
	assert.PanicsWithValue(t, message, func() { tree.Delete(e) })
	assert.PanicsWithValue(t, message, func() { tree.Replace(e, 3, 0) })
}

func TestKeysUnequalToThemselvesAreNeverFoundButCanBeDeleted(t *testing.T) {
	tree := New[float64, int](cmp.Compare[float64])
	for i := range 20 {
		tree = tree.Insert(Rank{}, math.NaN(), i)
	}
	assert.Nil(t, tree.Find(Rank{}, math.NaN()))
	for _, e := range slices.Collect(tree.All) {
		tree = tree.Delete(e)
		require.NoError(t, tree.Check())
	}
	assert.Zero(t, tree.Len())
}

func TestReadsDoNotAllocate(t *testing.T) {
	tree := colliding(100, nil)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		sum := tree.Find(Rank{}, 77).Value
		tree.All(func(e *Entry[int, int]) bool { sum += e.Value; return true })
	}))
}

func TestDeletedAndReplacedEntriesAreCollected(t *testing.T) {
	type object [64]byte
	tree := New[*object, *object](nil)
	for i := range 200 {
		tree = tree.Insert(Rank{Hash: uint64(i)}, new(object), new(object))
	}
	tree, _ = tree.Split(1)
	var dropped []weak.Pointer[object]
	for i, e := range slices.Collect(tree.All) {
		switch i % 3 {
		case 0:
			dropped = append(dropped, weak.Make(e.Key), weak.Make(e.Value))
			tree = tree.Delete(e)
		case 1:
			dropped = append(dropped, weak.Make(e.Value))
			tree = tree.Replace(e, e.Key, nil)
		}
	}
	runtime.GC()
	for _, p := range dropped {
		require.Nil(t, p.Value())
	}
	assert.Equal(t, 66, tree.Len())
}

func TestCheckNamesEachBrokenInvariant(t *testing.T) {
	for want, damage := range map[string]func(*Tree[int, int]){
		"root is red":     func(tree *Tree[int, int]) { tree.root.red = true },
		"has a red child": func(tree *Tree[int, int]) { tree.root.child[right].red = true },
		"black heights":   func(tree *Tree[int, int]) { tree.root.child[left] = nil },
		"out of order":    func(tree *Tree[int, int]) { tree.root.Rank.Tie++ },
		"not yet given":   func(tree *Tree[int, int]) { tree.serial-- },
		"length is 5":     func(tree *Tree[int, int]) { tree.length++ },
	} {
		tree := colliding(4, nil)
		damage(tree)
		assert.ErrorContains(t, tree.Check(), want)
	}
}
