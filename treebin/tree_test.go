package treebin

import (
	"math/bits"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// ascending returns a tree of 0 to n-1, inserted in the order that unbalances most.
func ascending(n int) (tree *Tree[int]) {
	for i := range n {
		tree = tree.Insert(i, i)
	}
	return tree
}

func is(want int) func(int) bool { return func(e int) bool { return e == want } }

func TestEveryVersionMatchesItsModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Entries are ordered by their group, and tie within one.
		group := rapid.SampledFrom([]int{1, 8, 1000}).Draw(t, "group")
		order := func(key int) func(int) int { return func(e int) int { return key/group - e/group } }
		var tree *Tree[int]
		var model []int
		versions := map[*Tree[int]][]int{}
		keys := rapid.SliceOfN(rapid.IntRange(0, 150), 1, 30)

		t.Repeat(map[string]func(*rapid.T){
			"insert": func(t *rapid.T) {
				for _, key := range keys.Draw(t, "keys") {
					if i := tree.Find(order(key), is(key)); i >= 0 {
						tree = tree.Replace(i, key)
					} else {
						i = tree.Place(order(key))
						tree, model = tree.Insert(i, key), slices.Insert(model, i, key)
					}
					require.NoError(t, tree.Check())
				}
			},
			"delete": func(t *rapid.T) {
				for _, key := range keys.Draw(t, "keys") {
					if i := slices.Index(model, key); i >= 0 {
						tree, model = tree.Delete(i), slices.Delete(model, i, i+1)
						require.NoError(t, tree.Check())
					}
				}
			},
			"filter": func(t *rapid.T) {
				bit := 1 << rapid.IntRange(0, 8).Draw(t, "bit")
				tree = tree.Filter(func(e int) bool { return e&bit == 0 })
				model = slices.DeleteFunc(model, func(e int) bool { return e&bit != 0 })
			},
			"": func(t *rapid.T) {
				require.NoError(t, tree.Check())
				require.Equal(t, len(model), tree.Len())
				for key := range 151 {
					if i := tree.Find(order(key), is(key)); i != slices.Index(model, key) || i >= 0 && tree.At(i) != key {
						t.Fatalf("Find(%d) = %d in %v", key, i, model)
					}
				}
				versions[tree] = slices.Clone(model)
			},
		})
		for version, want := range versions {
			require.True(t, slices.Equal(want, slices.Collect(version.All)), "a later write changed this version")
		}
	})
}

func TestEntriesThatTieKeepTheOrderOfInsertion(t *testing.T) {
	var tree *Tree[string]
	for _, word := range []string{"dd", "z", "eee", "b", "cc"} {
		tree = tree.Insert(tree.Place(func(e string) int { return len(word) - len(e) }), word)
	}
	assert.Equal(t, []string{"z", "b", "dd", "cc", "eee"}, slices.Collect(tree.All))
}

func TestAllStopsWhenAsked(t *testing.T) {
	tree := ascending(20)
	for stop := 1; stop <= tree.Len(); stop++ {
		calls := 0
		tree.All(func(int) bool { calls++; return calls < stop })
		assert.Equal(t, stop, calls)
	}
}

func TestFindIsLogarithmic(t *testing.T) {
	const n = 1 << 12
	tree := ascending(n)
	for key := -1; key <= n; key++ {
		calls := 0
		tree.Find(func(e int) int { calls++; return key - e }, is(key))
		require.LessOrEqual(t, calls, 2*bits.Len(n))
	}
}

func TestFilterBalancesEverySize(t *testing.T) {
	tree := ascending(300)
	for size := range tree.Len() + 1 {
		kept := tree.Filter(func(e int) bool { return e < size })
		require.NoError(t, kept.Check())
		require.Equal(t, size, kept.Len())
	}
}

func TestPositionOutOfRangePanicsAndLeavesTheTreeIntact(t *testing.T) {
	tree := ascending(10)
	for _, use := range []func(){
		func() { tree.At(10) },
		func() { tree.Insert(11, 0) },
		func() { tree.Replace(-1, 0) },
		func() { tree.Delete(10) },
	} {
		assert.PanicsWithValue(t, "treebin: position out of range", use)
	}
	assert.Equal(t, slices.Collect(ascending(10).All), slices.Collect(tree.All))
}

func TestReadsDoNotAllocate(t *testing.T) {
	tree := ascending(100)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		sum := tree.At(tree.Find(func(e int) int { return 77 - e }, func(e int) bool { return e == 77 }))
		tree.All(func(e int) bool { sum += e; return true })
	}))
}

func TestDeletedAndReplacedEntriesAreCollected(t *testing.T) {
	type object [64]byte
	var tree *Tree[*object]
	for i := range 200 {
		tree = tree.Insert(i, &object{byte(i)})
	}
	tree = tree.Filter(func(e *object) bool { return e[0]%2 == 0 })
	var dropped []weak.Pointer[object]
	for i := tree.Len() - 1; i >= 0; i-- {
		switch i % 3 {
		case 0:
			dropped, tree = append(dropped, weak.Make(tree.At(i))), tree.Delete(i)
		case 1:
			dropped, tree = append(dropped, weak.Make(tree.At(i))), tree.Replace(i, nil)
		}
	}
	runtime.GC()
	for _, p := range dropped {
		require.Nil(t, p.Value())
	}
	assert.Equal(t, 66, tree.Len())
}

func TestCheckNamesEachBrokenInvariant(t *testing.T) {
	tree := ascending(9)
	tree.child[left].size++
	assert.ErrorContains(t, tree.Check(), "has subtrees of")
	assert.ErrorContains(t, join(0, left, nil, ascending(3)).Check(), "out of balance")
}
