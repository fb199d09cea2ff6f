//go:build chm_sched

package scenarios

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
)

// cast is a meeting that no pair of a situation's own actors gives.
type cast struct {
	situation   *situation
	preemptions int
	actors      []actor
}

func in(s *situation, preemptions int, actors ...actor) cast { return cast{s, preemptions, actors} }

func exhaustCasts(t *testing.T, casts ...cast) {
	for _, c := range casts {
		t.Run(c.situation.name, func(t *testing.T) {
			for _, shape := range typicalShapes {
				exhaust(t, c.situation, shape, c.preemptions, c.actors...)
			}
		})
	}
}

// With three writers of one bin, a lock inflates, queues and deflates, and a
// waiter can wake to find its head retired.
func TestContendedBins(t *testing.T) {
	exhaustCasts(t,
		in(oneKey, 2, writer(store(0x00)), writer(toggle(0x00)), writer(store(0x10))),
		in(treeify, 2, writer(store(0x50)), writer(del(0x00)), writer(store(0x40))),
		in(untreeify, 2, writer(del(0x00)), writer(store(0x30)), writer(del(0x30))),
		in(splitOverflow, 2, writer(store(0x00)), writer(store(0x11)), writer(del(0x03))),
		in(shrink, 2, writer(store(0x00)), writer(store(0x03)), writer(store(0x07))),
	)
}

func TestHitsAndMissesOfWritersTakeNoLock(t *testing.T) {
	idle := reader(kindLoadOrStore.of(0x00), del(0x70), loader(0x00))
	exhaustCasts(t,
		in(slotReuse, 2, writer(toggle(0x10), store(0x00)), idle),
		in(treeify, 2, writer(store(0x50)), idle),
		in(grow, 2, writer(store(0x02)), idle),
	)
}

func TestTwoWritersBeginOneResize(t *testing.T) {
	exhaust(t, grow, words, 4, writer(store(0x02)), writer(store(0x03)))
}

// A mover has loaded a bin, which is then filled, or given a new head.
func TestResizeMeetsAChangedBin(t *testing.T) {
	twoBins := &situation{name: "odd-bin-empty", minBins: 2, setup: each(store, 0x00, 0x02, 0x04, 0x06, 0x08)}
	exhaustCasts(t,
		in(twoBins, 3, writer(store(0x00)), writer(store(0x01))),
		in(splitOverflow, 2, writer(store(0x00)), writer(store(0x21), store(0x31))),
	)
}

// Writes go on round the busy bin, and may make the next resize due.
func TestResizeMeetsACallback(t *testing.T) {
	exhaustCasts(t,
		in(splitOverflow, 1, writer(toggle(0x03, stall)), writer(each(store, 0x00, 0x02, 0x04, 0x06, 0x10, 0x12, 0x14)...)),
		in(grow, 2, writer(toggle(0x00, load(0x01))), writer(store(0x02))),
	)
}

// This needs its one preemption under -short too.
func TestTableOutgrowsATraversal(t *testing.T) {
	stores, _ := grownTo(8)
	actors := []actor{writer(stores...), reader(rangeAll)}
	schedtest.Check(t, sched.Search{Preemptions: 1}, func() { pairsOneTag.scenario(grow, actors) })
}

// The writer outgrows the next table too, while the callback holds the resize up.
func TestResizeCatchesUpAfterACallback(t *testing.T) {
	var evenKeys []int
	for key := 0; key < 40; key += 2 {
		evenKeys = append(evenKeys, key)
	}
	exhaust(t, emptyBin, words, 1, writer(toggle(0x01, stall)), writer(each(store, evenKeys...)...))
}

func TestPopAndRandom(t *testing.T) {
	for _, s := range []*situation{oneKey, overflow, untreeify, grow, splitOverflow, shrink, emptying} {
		exhaustCasts(t,
			in(s, 2, writer(pop), writer(pop)),
			in(s, 2, writer(pop), writer(store(0x00), store(0x02))),
			in(s, 2, writer(store(0x02), del(0x00)), reader(random)),
			in(s, 2, writer(pop), reader(random)),
		)
	}
}

func TestLongResizes(t *testing.T) {
	stores, deletes := grownTo(4)
	exhaustCasts(t,
		// A helper, a writer or a traversal sleeps through several resizes.
		in(grow, 2, writer(store(0x02)), writer(stores[:5]...)),
		in(grow, 1, writer(stores...), writer(updateAll)),
		in(grow, 1, writer(slices.Concat(stores, deletes, each(del, 0x00, 0x01), each(store, 0x01, 0x02))...), reader(rangeAll)),
		in(shrink, 1, writer(slices.Concat(stores, stores)...), reader(rangeAll)),
		// Three helpers share the strides.
		in(grow, 1, writer(each(store, 0x02, 0x03)...), writer(each(store, 0x04, 0x05)...), writer(store(0x06))),
		in(grow, 2, writer(store(0x02)), writer(clearAll, store(0x01)), reader(load(0x01), load(0x00))),
		// A traversal's own callback grows the table.
		in(grow, 1, writer(kindRange.all(stores...)), writer(del(0x01))),
	)
}

// A reader needs two writers, or one that writes twice, to be misled by a bin
// that has changed and changed back.
func TestReadersBesideSeveralWrites(t *testing.T) {
	exhaustCasts(t,
		in(overflow, 4, writer(del(0x00), store(0x40), del(0x40), store(0x00)), reader(rangeAll)),
		in(overflow, 3, writer(del(0x00), del(0x30), store(0x30), store(0x00)), reader(rangeAll)),
		in(splitOverflow, 2, writer(store(0x00), store(0x03), store(0x11)), reader(rangeAll)),
		in(shrink, 2, writer(store(0x00)), writer(del(0x03)), reader(load(0x03))),
		in(slotReuse, 3, writer(kindDeleteFunc.of(0x00), store(0x20)), reader(load(0x00))),
	)
}

func TestSlotIsReusedUnderALoad(t *testing.T) {
	exhaustCasts(t,
		in(slotReuse, 4, writer(del(0x00), store(0x00)), reader(load(0x00))),
		in(overflow, 4, writer(del(0x30), store(0x30)), reader(load(0x30))),
		// Under one tag this Load meets another key first, and takes the full search.
		in(slotReuse, 4, writer(del(0x10), store(0x10)), reader(load(0x10))),
	)
}

func TestReadersBesideACompaction(t *testing.T) {
	exhaustCasts(t,
		in(splitOverflow, 4, writer(store(0x00)), reader(rangeAll)),
		in(splitOverflow, 4, writer(store(0x00)), reader(load(0x11))),
	)
}

// For a moment a split leaves a box in both halves. Under one tag the Load meets
// another key first, and takes the full search, which ignores the lock.
func TestOverwriteOfABoxThatIsMoving(t *testing.T) {
	exhaust(t, grow, boxesOneTag, 2, writer(store(0x02)), writer(store(0x01)), reader(load(0x01)))
}

// So does a merge that makes a tree.
func TestOverwriteOfABoxThatIsMerging(t *testing.T) {
	exhaust(t, mergeIntoTree, boxesOneTag, 2, writer(store(0x00)), writer(store(0x0f)), reader(load(0x0f)))
}

// The traversal copies a key from the head. The key is deleted, another takes its
// slot, and it comes back in the tree.
func TestKeyMovesToTheTreeUnderATraversal(t *testing.T) {
	exhaustCasts(t, in(untreeify, 2, writer(store(0x40), del(0x00), store(0x50), store(0x00)), reader(rangeAll)))
}

// A callback holds up a resize from 2 bins to 4, and overfills both. Its own end
// must then take the table to 16 bins, in one step.
func TestTableCatchesUpFourfold(t *testing.T) {
	evens := each(store, 0x00, 0x02, 0x04, 0x06, 0x08, 0x0a, 0x0c, 0x0e, 0x10, 0x12, 0x14, 0x16, 0x18, 0x1a)
	overfilled := *splitOverflow
	overfilled.after = func(stats chm.Stats) {
		require.Equal(sched.T, layout{bins: 16}, layout{stats.Bins, stats.TreeBins, stats.Resizing})
	}
	exhaustCasts(t,
		in(&overfilled, 1, writer(toggle(0x03, evens...)), reader(load(0x0c), load(0x1a))),
		in(&overfilled, 1, writer(toggle(0x03, evens...)), reader(rangeAll)),
	)
}

// A torn key could crash a user's Equal, even if its answer were thrown away.
func TestEqualSeesOnlyWholeKeys(t *testing.T) {
	for _, other := range []actor{reader(load(0x00)), reader(rangeAll), writer(store(0x00)), writer(del(0x00))} {
		exhaust(t, slotReuse, checkedKeys, 2, writer(del(0x00), store(0x20)), other)
	}
}

// The root still has four bins, but the home of bin 0 now serves a table of eight,
// in which 0x04 belongs elsewhere.
func TestHomeHasAlreadyBeenSplit(t *testing.T) {
	exhaustCasts(t,
		in(splitTree, 1, writer(store(0x04)), reader(load(0x04))),
		in(splitTree, 1, writer(kindInsert.of(0x04)), writer(del(0x04))),
	)
}

// A Store of the bits that are already there takes no lock. They must be its own key's.
func TestStoreOfTheSameValue(t *testing.T) {
	flag := kindFlag.of
	for _, c := range []cast{
		in(slotReuse, 3, writer(flag(0x00)), writer(del(0x00), flag(0x20))),
		in(slotReuse, 3, writer(flag(0x00), flag(0x00)), writer(store(0x00), del(0x00))),
		in(slotReuse, 2, writer(flag(0x00), flag(0x00)), writer(toggle(0x00), clearAll)),
		in(grow, 2, writer(flag(0x01), flag(0x01)), writer(store(0x02), store(0x01))),
	} {
		exhaust(t, c.situation, words, c.preemptions, c.actors...)
		exhaust(t, c.situation, scalars, c.preemptions, c.actors...)
	}
}
