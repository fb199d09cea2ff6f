package forwarding_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// bucket is the simplest client's head: the hashes that the bin holds.
type bucket []uint64

type table = forwarding.Table[bucket, string]

func newTable(bins int) *table {
	t := new(table)
	t.Init(make([]seam.Pointer[bucket], bins))
	return t
}

func begin(t *table, bins, stride int) *forwarding.Resize[bucket, string] {
	return t.Begin(bins, stride, func() *table { return newTable(bins) })
}

func TestTablesRefuseImpossibleSizes(t *testing.T) {
	for _, bins := range []int{0, 3} {
		assert.PanicsWithValue(t, "forwarding: the number of bins is not a power of two",
			func() { newTable(bins) })
	}
	one := newTable(1)
	assert.Panics(t, func() { begin(one, 0, 1) })
	assert.Panics(t, func() { begin(one, 2, 0) })
	assert.NotNil(t, begin(one, 2, 1), "a refused resize leaves the table usable")
}

func TestOnlyOneResizeBegins(t *testing.T) {
	from := newTable(4)
	r := begin(from, 8, 1)
	assert.Nil(t, begin(from, 2, 1))
	assert.Same(t, r, from.Resize())
	assert.Equal(t, 8, r.Next().Len())
}

func TestForwardingNodeLeadsToTheNextTableUntilTheEnd(t *testing.T) {
	from := newTable(1)
	assert.Nil(t, from.Forwarded(new(bucket)))
	r := begin(from, 2, 1)
	assert.Nil(t, from.Forwarded(new(bucket)))
	node := from.Forwarded(r.Head())
	assert.Equal(t, 2, node.Next().Len())
	r.End()
	assert.Nil(t, node.Next())
}

func TestHelpersMoveEachUnitOnceAndOneFinishes(t *testing.T) {
	const units, stride = 1024, 7
	r := begin(newTable(units), 2*units, stride)
	var tries [units]atomic.Int32
	var finishers atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for finishers.Load() == 0 {
				// Every third unit is busy the first time.
				moved, finished := r.Help(func(unit int) bool { return tries[unit].Add(1) > 1 || unit%3 != 0 })
				assert.LessOrEqual(t, moved, stride)
				if finished {
					finishers.Add(1)
				}
			}
		})
	}
	wg.Wait()
	assert.EqualValues(t, 1, finishers.Load())
	for unit := range tries {
		want := 1
		if unit%3 == 0 {
			want = 2
		}
		assert.EqualValues(t, want, tries[unit].Load(), "unit %d", unit)
	}
}

func TestAPanicGivesBackTheRestOfTheStride(t *testing.T) {
	r := begin(newTable(4), 8, 4)
	var moved []int
	failing := true
	move := func(unit int) bool {
		if unit == 2 && failing {
			panic("hasher")
		}
		moved = append(moved, unit)
		return true
	}
	assert.PanicsWithValue(t, "hasher", func() { r.Help(move) })
	failing = false
	_, finished := r.Help(move)
	assert.True(t, finished)
	assert.Equal(t, []int{0, 1, 2, 3}, moved)
}

func add(t *table, hash uint64) {
	var b bucket
	if old := t.Bin(hash).Load(); old != nil {
		b = slices.Clone(*old)
	}
	b = append(b, hash)
	t.Bin(hash).Store(&b)
}

// step moves one unit of root's resize, and returns the root after it.
func step(root *table, shrink bool) *table {
	switch {
	case root.Resize() != nil:
	case shrink && root.Len() > 1:
		begin(root, root.Len()/2, 1)
	case root.Len() == 2:
		begin(root, 8, 1)
	default:
		begin(root, 2*root.Len(), 1)
	}
	r := root.Resize()
	_, finished := r.Help(func(unit int) bool {
		for i := unit; i < root.Len(); i += min(root.Len(), r.Next().Len()) {
			if b := root.Bin(uint64(i)).Swap(r.Head()); b != nil {
				for _, hash := range *b {
					add(r.Next(), hash)
				}
			}
		}
		return true
	})
	if finished {
		defer r.End()
		return r.Next()
	}
	return root
}

func TestTraversalMeetsEachHashOnceAcrossAnyResizes(t *testing.T) {
	var followed, shared, late int
	rapid.Check(t, func(t *rapid.T) {
		root := newTable(1 << rapid.IntRange(0, 3).Draw(t, "log2 bins"))
		hashes := rapid.SliceOfDistinct(rapid.Uint64Max(255), rapid.ID).Draw(t, "hashes")
		for _, hash := range hashes {
			add(root, hash)
		}
		var met []uint64
		steps := 200 // or the traversal could chase the resizes for ever
		current := func() *table { late++; return root }
		visit := func(at *table, p forwarding.Part, b *bucket) forwarding.Outcome {
			for range min(rapid.IntRange(0, 6).Draw(t, "steps"), steps) {
				root = step(root, rapid.Bool().Draw(t, "shrink"))
				steps--
			}
			if at.Bin(p.Index).Load() != b {
				followed++
				return forwarding.Changed
			}
			if at.Shares(p) {
				shared++
			}
			for _, hash := range *b {
				if !at.Shares(p) || p.Holds(hash) {
					met = append(met, hash)
				}
			}
			return forwarding.Visited
		}
		start := root
		for i := range uint64(start.Len()) {
			require.True(t, start.Traverse(forwarding.Part{Index: i, Mask: start.Mask()}, current, visit))
		}
		require.ElementsMatch(t, hashes, met)
	})
	assert.Positive(t, followed)
	assert.Positive(t, shared)
	assert.Positive(t, late)
}
