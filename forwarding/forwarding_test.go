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

var marker = new(bucket)

func newTable(bins int) *table {
	return forwarding.NewTable[bucket, string](make([]seam.Pointer[bucket], bins))
}

func TestTablesRefuseImpossibleSizes(t *testing.T) {
	for _, bins := range []int{0, 3} {
		assert.PanicsWithValue(t, "forwarding: the number of bins is not a power of two",
			func() { newTable(bins) })
	}
	one := newTable(1)
	assert.Panics(t, func() { one.Shrink("", 1) })
	assert.Panics(t, func() { one.Grow("", 0) })
	assert.NotNil(t, one.Grow("", 1), "a refused resize leaves the table usable")
}

func TestOnlyOneResizeBegins(t *testing.T) {
	from := newTable(4)
	r := from.Grow("seed", 1)
	assert.Nil(t, from.Shrink("", 1))
	assert.Same(t, r, from.Resize())
	assert.Equal(t, 8, from.Next().Len())
	assert.Equal(t, "seed", from.Next().Shared)
}

func TestHelpersMoveEachUnitOnceAndOneFinishes(t *testing.T) {
	const units, stride = 1024, 7
	r := newTable(units).Grow("", stride)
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
	r := newTable(4).Grow("", 4)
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
		root.Shrink("", 1)
	default:
		root.Grow("", 1)
	}
	r := root.Resize()
	_, finished := r.Help(func(unit int) bool {
		for i := unit; i < root.Len(); i += min(root.Len(), r.Next().Len()) {
			if b := root.Bin(uint64(i)).Swap(marker); b != nil {
				for _, hash := range *b {
					add(r.Next(), hash)
				}
			}
		}
		return true
	})
	if finished {
		return r.Next()
	}
	return root
}

func TestTraversalMeetsEachHashOnceAcrossAnyResizes(t *testing.T) {
	var followed, shared int
	rapid.Check(t, func(t *rapid.T) {
		root := newTable(1 << rapid.IntRange(0, 3).Draw(t, "log2 bins"))
		hashes := rapid.SliceOfDistinct(rapid.Uint64Max(255), rapid.ID).Draw(t, "hashes")
		for _, hash := range hashes {
			add(root, hash)
		}
		var met []uint64
		steps := 200 // or the traversal could chase the resizes for ever
		var visit func(*table, forwarding.Part) bool
		visit = func(at *table, p forwarding.Part) bool {
			for range min(rapid.IntRange(0, 6).Draw(t, "steps"), steps) {
				root = step(root, rapid.Bool().Draw(t, "shrink"))
				steps--
			}
			switch b := at.Bin(p.Index).Load(); b {
			case nil:
			case marker:
				followed++
				return at.Follow(p, visit)
			default:
				if at.Shares(p) {
					shared++
				}
				for _, hash := range *b {
					if !at.Shares(p) || p.Holds(hash) {
						met = append(met, hash)
					}
				}
			}
			return true
		}
		start := root
		for i := range uint64(start.Len()) {
			visit(start, start.Part(i))
		}
		require.ElementsMatch(t, hashes, met)
	})
	assert.Positive(t, followed)
	assert.Positive(t, shared)
}
