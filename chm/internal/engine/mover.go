package engine

import (
	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// mover moves the bins of one stride. It only tries locks, for it may be running
// inside the callback that holds one.
type mover struct {
	from, to       *Table
	forwardingNode *bin.Head
	// smallHeads are the new heads of a table too small for slabs, in one piece. Of
	// many the last is left out, or the allocator's header would often cost a whole size class.
	smallHeads *bin.Head
	retrying   bool   // others have moved most bins already
	smallEnd   uint64 // the first bin that has none of them
}

// move reports false if a bin of the unit is busy.
func (mv *mover) move(unit int) bool {
	if mv.to.Len() > mv.from.Len() {
		return mv.split(uint64(unit))
	}
	return mv.merge(uint64(unit))
}

// tryLock aims c at h, if it can lock h as the head of b without waiting.
func (mv *mover) tryLock(c *bin.Cursor, b *bin.Pointer, h *bin.Head) bool {
	c.Scheme = &mv.from.Shared.Scheme
	return h.Lock().TryLock() && c.Adopt(b, h)
}

// split moves bin i to the bins of the larger table whose indexes end in i.
func (mv *mover) split(i uint64) bool {
	bins := uint64(mv.from.Len())
	ways := uint64(mv.to.Len()) / bins
	for index := i + bins; index < ways*bins; index += bins {
		if index >= limits.SlabBins {
			ensureSlab(mv.to, index)
		}
	}
	b := mv.from.Bin(i)
	h := b.Load()
	if h == nil {
		return b.CompareAndSwap(nil, mv.forwardingNode)
	}
	var c bin.Cursor
	if !mv.tryLock(&c, b, h) {
		return false
	}
	if i == 0 && bins < limits.SlabBins && !mv.retrying { // a small table is one stride, and this is its start
		if mv.smallEnd = min(ways*bins, limits.SlabBins); bins >= 2*leapBins {
			mv.smallEnd--
		}
		mv.smallHeads = mv.to.Shared.Layout.NewHeads(int(mv.smallEnd - bins))
	}
	seam.InitPointer(mv.to.Bin(i), h)
	c.Split(b, mv.forwardingNode, &mv.to.Shared.Scheme, ways, func(way uint64) *bin.Head { return mv.place(i + way*bins) })
	return true
}

// place gives a bin of the new table, which nobody can reach yet, an unused head.
func (mv *mover) place(index uint64) (h *bin.Head) {
	if index < mv.smallEnd {
		h = bin.HeadAt(mv.smallHeads, index-uint64(mv.from.Len()), mv.to.Shared.Layout.HeadSize)
	} else {
		h = headFor(mv.to, index)
	}
	seam.InitPointer(mv.to.Bin(index), h)
	return h
}

// merge moves two bins to bin i of a table of half the size. Both must move at
// once, so an empty one is first given a head to lock.
func (mv *mover) merge(i uint64) bool {
	ensureSlab(mv.to, i)
	var sources [2]bin.Cursor
	var bins [2]*bin.Pointer
	for j, index := range [2]uint64{i, i + uint64(mv.to.Len())} {
		bins[j] = mv.from.Bin(index)
		h := bins[j].Load()
		if h == nil {
			h = headFor(mv.from, index)
		}
		if !mv.tryLock(&sources[j], bins[j], h) {
			if j > 0 {
				sources[0].Unlock()
			}
			return false
		}
	}
	bin.Merge(&sources, bins, mv.forwardingNode, &mv.to.Shared.Scheme, func() *bin.Head { return mv.place(i) })
	return true
}
