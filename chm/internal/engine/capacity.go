package engine

import (
	"math/bits"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/testmode"
)

// maxBins keeps every count of entries within an int, and an index in 32 bits.
const maxBins = 1 << min(bits.UintSize-6, 32)

// shrinkRatio is how far below its capacity a table falls before it halves. It is
// then a quarter full, far from both thresholds.
const shrinkRatio = 8

// leapBins is the size up to which a table grows fourfold. The smaller tables cost
// a fill more time than they save memory.
const leapBins = 16

// roomyBins is the largest table that spends a little more memory, for speed.
const roomyBins = 256

// capacityOf returns how many entries a table holds before it grows.
//
// A key in the overflow costs a mispredicted branch, and in a large table a cache
// miss. But a free slot costs as much as a full one, so wider slots are packed
// tighter: each load is about the lowest at which an entry takes no more memory,
// averaged over a doubling, than one that is allocated on its own and indexed.
func capacityOf(l *bin.Layout, bins int) int {
	var halves uint
	switch size := l.EntrySize; {
	case testmode.Tiny:
		halves = 4
	case bins <= leapBins:
		halves = 2 * (limits.HeadSlots - 1)
	case size <= 16:
		halves = 13
	case l.Boxed:
		halves = 14
	case size > 40, size > 24 && size <= 32 && l.Spare:
		halves = 19
	case size > 24:
		halves = 17
	case l.Spare:
		halves = 16
	default:
		halves = 15
	}
	if leapBins < bins && bins <= roomyBins && !testmode.Tiny {
		halves -= 2
	}
	return int(uint(bins) * halves / 2)
}

// binsFor returns the size of the smallest table that holds that many entries.
func binsFor(l *bin.Layout, entries int) int {
	bins := 1
	for bins < maxBins && capacityOf(l, bins) < entries {
		bins *= 2
	}
	return bins
}

func isSparse(t *Table, entries int) bool {
	return entries < max(int(uint(t.Shared.capacity)/shrinkRatio), 1)
}
