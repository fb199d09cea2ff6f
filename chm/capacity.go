package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// maxBins keeps every count of entries within an int.
const maxBins = 1 << (min(8*wordSize, 44) - 6)

// shrinkRatio is how far below its limit a table falls before it halves. It is
// then a quarter full, far from both thresholds.
const shrinkRatio = 8

// roomyBins is the largest table that favours speed over memory. At twice this
// size, the room no longer made hits faster.
const roomyBins = 256

// loadFactor is the entries that a bin holds before the table doubles, in halves.
type loadFactor uint8

func (f loadFactor) of(bins int) int { return int(uint(bins) * uint(f) / 2) }

// capacity returns how many entries t holds before it doubles.
func capacity(t *table) int { return t.Shared.factor.of(t.Len()) }

// factorFor chooses the load factor of a table.
//
// A key in an overflow node costs a mispredicted branch, which doubles the time
// of a cached look-up, so a small table keeps nearly all keys in heads. A large
// one packs wider slots tighter, since a free slot costs as much as a full one:
// each load is about the lowest at which an entry takes no more memory, averaged
// over a doubling, than one that is allocated on its own and indexed.
func factorFor[K comparable, V any](bins int, spare bool) loadFactor {
	switch size := unsafe.Sizeof(entry[K, V]{}); {
	case testmode.Tiny:
		return 4
	case bins == 1:
		return 2 * (seam.HeadSlots - 1)
	case bins <= roomyBins:
		return 11
	case size <= 16:
		return 13
	case size > 40 && size <= maxInline, size > 24 && size <= 32 && spare:
		return 19
	case size > 24:
		return 17
	case spare:
		return 16
	}
	return 15
}

// binsFor returns the size of the smallest table that holds that many entries.
func binsFor[K comparable, V any](entries int, spare bool) int {
	bins := 1
	for bins < maxBins && factorFor[K, V](bins, spare).of(bins) < entries {
		bins *= 2
	}
	return bins
}

func isSparse(t *table, load int) bool { return load < max(int(uint(capacity(t))/shrinkRatio), 1) }
