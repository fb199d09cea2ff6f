//go:build chm_sched

package scenarios

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/sched"
)

// situation is a map on the brink of some change, and the actors who meet there.
type situation struct {
	name    string
	minBins int
	setup   []op
	want    layout
	shapes  []shape
	bounds  bounds
	actors  []actor
	inspect func(chm.Stats) // after the setup
	after   func(chm.Stats) // after the actors
}

// bounds are the preemptions allowed to a pair of actors.
type bounds struct{ withReader, twoWriters int }

// layout is what the setup must leave for the situation to be what it says.
type layout struct {
	bins, trees int
	resizing    bool
}

// grownTo stores enough keys, 0x7_ and 0x6_, to reach a table of that size. It
// returns those stores, and the deletes that undo them.
func grownTo(bins int) (stores, deletes []op) {
	for i := range entriesPerBin * bins {
		key := keyLimit - 1 - i
		stores, deletes = append(stores, store(key)), append(deletes, del(key))
	}
	return stores, deletes
}

// shrinking returns a setup that grows the table, stores the kept keys, and
// deletes the rest. The later stores then help the shrink along, a unit each.
func shrinking(bins int, kept []int, later ...int) []op {
	stores, deletes := grownTo(bins)
	n := len(kept)
	return slices.Concat(each(store, kept...), stores[n:], deletes[n:], each(store, later...))
}

var (
	firstUse = &situation{
		name: "first-use", shapes: typicalShapes, bounds: bounds{4, 3},
		actors: []actor{
			reader(load(0x00), load(0x00)), reader(rangeAll),
			writer(store(0x00)), writer(kindLoadOrStore.of(0x00)), writer(store(0x01), del(0x01)),
			writer(toggle(0x00)), writer(loader(0x00)), writer(clearAll, store(0x00)),
		},
	}
	// Writers race for the home of bin 1.
	emptyBin = &situation{
		name: "empty-bin", minBins: 2, want: layout{bins: 2}, shapes: typicalShapes, bounds: bounds{4, 4},
		actors: []actor{
			reader(load(0x01), load(0x11)), reader(rangeAll),
			writer(store(0x01)), writer(store(0x11), del(0x01)), writer(kindLoadOrStore.of(0x01)),
			writer(kindMerge.of(0x01)), writer(kindComputePanics.of(0x01)), writer(clearAll),
		},
	}
	oneKey = &situation{
		name: "one-key", minBins: 2, setup: each(store, 0x00), want: layout{bins: 2},
		shapes: []shape{words, pairs, boxes}, bounds: bounds{4, 4},
		actors: []actor{
			reader(load(0x00), load(0x00)), reader(rangeAll), reader(kindLoadMany.all()), reader(kindClone.all()),
			writer(store(0x00)), writer(kindInsert.of(0x00)), writer(del(0x00)), writer(kindLoadOrStore.of(0x00)),
			writer(kindCompareAndSwap.of(0x00)), writer(kindCompareAndDelete.of(0x00)),
			writer(kindMerge.of(0x00)), writer(toggle(0x00)), writer(kindComputePanics.of(0x00)),
			writer(updateAll), writer(deleteAll), writer(clearAll),
		},
	}
	slotReuse = &situation{
		name: "slot-reuse", minBins: 2, setup: each(store, 0x00, 0x10), want: layout{bins: 2},
		shapes: allShapes, bounds: bounds{3, 2},
		actors: []actor{
			reader(load(0x00)), reader(load(0x10)), reader(rangeAll),
			writer(del(0x00), store(0x20)), writer(del(0x00), store(0x00)), writer(store(0x00), store(0x00)),
			writer(store(0x10)), writer(updateAll),
		},
	}
	overflow = &situation{
		name: "overflow", minBins: 4, setup: each(store, 0x00, 0x10, 0x20, 0x30), want: layout{bins: 4},
		shapes: typicalShapes, bounds: bounds{3, 2},
		actors: []actor{
			reader(load(0x30)), reader(load(0x20), load(0x40)), reader(rangeAll), writer(rangeAll, load(0x40)),
			writer(store(0x40)), writer(store(0x30)), writer(del(0x00), del(0x30)),
			writer(del(0x30), del(0x00), store(0x30)), writer(del(0x00), store(0x00)), writer(kindDeleteFunc.of(0x30)),
		},
	}
	treeify = &situation{
		name: "treeify", minBins: 4, setup: each(store, 0x00, 0x10, 0x20, 0x30, 0x40), want: layout{bins: 4},
		shapes: typicalShapes, bounds: bounds{3, 2},
		actors: []actor{
			reader(load(0x00)), reader(load(0x40)), reader(rangeAll),
			writer(store(0x50)), writer(store(0x50), store(0x40)), writer(store(0x00)), writer(del(0x40)),
			writer(loader(0x60)), writer(updateAll), writer(clearAll),
		},
	}
	untreeify = &situation{
		name: "untreeify", minBins: 4, want: layout{bins: 4, trees: 1},
		setup:  append(each(store, 0x00, 0x10, 0x20, 0x30, 0x40, 0x50), del(0x40), del(0x50)),
		shapes: typicalShapes, bounds: bounds{3, 2},
		actors: []actor{
			reader(load(0x00), load(0x30)), reader(rangeAll),
			writer(del(0x00)), writer(del(0x00), store(0x30)), writer(store(0x30)), writer(store(0x40)),
			writer(loader(0x40)), writer(kindDeleteFunc.of(0x10)), writer(updateAll),
		},
	}
	// A third key doubles the table, and the one bin moves at once.
	grow = &situation{
		name: "grow", setup: each(store, 0x00, 0x01), want: layout{bins: 1},
		shapes: typicalShapes, bounds: bounds{3, 2},
		actors: []actor{
			reader(load(0x00)), reader(load(0x01)), reader(rangeAll), reader(kindLoadMany.all()), reader(kindStats.all()),
			writer(store(0x02)), writer(store(0x03), store(0x01)), writer(store(0x01)), writer(del(0x01)),
			writer(toggle(0x00)), writer(loader(0x11)), writer(updateAll), writer(clearAll, load(0x00)),
		},
	}
	// Bin 1 has an overflow, and is the last to move: the next write splits it.
	splitOverflow = &situation{
		name: "split-overflow", minBins: 2, setup: each(store, 0x03, 0x01, 0x13, 0x11, 0x23),
		want: layout{bins: 2, resizing: true}, shapes: []shape{words, pairsOneTag, boxes}, bounds: bounds{2, 2},
		actors: []actor{
			reader(load(0x11)), reader(load(0x03)), reader(load(0x23)), reader(rangeAll),
			writer(store(0x00)), writer(store(0x11)), writer(store(0x03)), writer(del(0x11)),
			writer(loader(0x21)), writer(deleteAll),
		},
	}
	// The tree in bin 3 is the last to move. Its low half stays a tree.
	splitTree = &situation{
		name: "split-tree", minBins: 4, setup: each(store, 0x03, 0x13, 0x23, 0x33, 0x07, 0x17, 0x00, 0x01, 0x02, 0x00, 0x00),
		want: layout{bins: 4, trees: 1, resizing: true}, shapes: typicalShapes, bounds: bounds{2, 2},
		actors: []actor{
			reader(load(0x03), load(0x07)), reader(rangeAll),
			writer(store(0x00)), writer(store(0x07)), writer(del(0x03)), writer(loader(0x27)), writer(kindDeleteFunc.of(0x17)),
		},
	}
	// Bins 3 and 7 are the last to merge.
	shrink = &situation{
		name: "shrink", setup: shrinking(8, []int{0x03}, 0x07, 0x00),
		want: layout{bins: 8, resizing: true}, shapes: []shape{words, boxesOneTag}, bounds: bounds{2, 2},
		actors: []actor{
			reader(load(0x03), load(0x07)), reader(rangeAll),
			writer(store(0x00)), writer(store(0x00), store(0x07)), writer(store(0x13)), writer(del(0x07)),
			writer(loader(0x17)), writer(updateAll), writer(clearAll),
		},
	}
	// Bin 3 had an overflow and has been merged, so its home is retired. Others are still to move.
	halfShrunk = &situation{
		name: "half-shrunk", setup: shrinking(16, []int{0x03, 0x13, 0x23}, 0x33, 0x03, 0x03),
		want: layout{bins: 16, resizing: true}, shapes: typicalShapes, bounds: bounds{1, 1},
		actors: []actor{
			reader(load(0x03), load(0x33)),
			writer(store(0x03), load(0x03)), writer(del(0x33), load(0x33)),
		},
	}
	// The last delete begins a shrink of empty bins.
	emptying = &situation{
		name: "emptying", setup: shrinking(4, []int{0x01}),
		want: layout{bins: 4}, shapes: []shape{words}, bounds: bounds{2, 2},
		actors: []actor{
			reader(load(0x02)), reader(rangeAll),
			writer(del(0x01)), writer(del(0x01), store(0x03)), writer(store(0x02), load(0x02)), writer(loader(0x02)), writer(deleteAll),
		},
	}
	// Bins 7 and 15 hold too much for one chain.
	mergeIntoTree = &situation{
		name: "merge-into-tree", setup: shrinking(16, []int{0x07, 0x17, 0x0f}, 0x27, 0x1f, 0x2f, 0x07, 0x07, 0x07),
		want: layout{bins: 16, resizing: true}, shapes: []shape{words}, bounds: bounds{2, 1},
		actors: []actor{
			reader(load(0x07), load(0x2f)), reader(rangeAll),
			writer(store(0x00)), writer(del(0x0f)), writer(loader(0x3f)), writer(updateAll),
		},
	}

	situations = []*situation{
		firstUse, emptyBin, oneKey, slotReuse, overflow, treeify, untreeify,
		grow, splitOverflow, splitTree, shrink, halfShrunk, emptying, mergeIntoTree,
	}
)

func TestSituationsAreWhatTheySay(t *testing.T) {
	for _, s := range situations {
		for _, shape := range s.shapes {
			inspected := *s
			inspected.inspect = func(stats chm.Stats) {
				assert.Equal(t, s.want, layout{stats.Bins, stats.TreeBins, stats.Resizing}, "%s, %s", s.name, shape.name)
			}
			require.Nil(t, sched.Search{}.Explore(func() { shape.scenario(&inspected, nil) }).Failure, s.name)
		}
	}
}
