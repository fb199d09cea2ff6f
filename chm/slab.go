package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// In a large table, the bin and then its head are two cache misses in a row. So
// each bin has a home, a head whose address follows from the bin's index, and an
// operation asks for that memory while it still waits for the bin. A bin need not
// point to its home: the home is a hint, and only the bin is believed.
//
// Homes come in slabs of seam.SlabBins, allocated on first use. A split leaves
// the old head at its index, so a grown table inherits its predecessor's slabs.
// The first slab's bins have no homes, or a small map would pay for all of it.

const (
	// minColdHeads is the table size from which heads leave a core's own cache.
	minColdHeads = 1 << 11
	// minColdBins is that from which the bins do. Below it, the hint costs a
	// reader more than it saves, as its misses overlap those of the next read.
	minColdBins = 1 << 14
	// sparseBins is the bins to an entry above which a table gets no slabs. So one
	// bin in this many of a presized table never has its head at home.
	sparseBins = 32
)

// slabs is a table's list of slabs, each named by its first head. It has no
// length, to keep the table small.
type slabs struct{ first *seam.Pointer[head] }

// newSlabs returns the list for a table of that many bins. It begins with those
// of the first kept bins of old.
func newSlabs(bins int, old slabs, kept int) slabs {
	if bins <= seam.SlabBins {
		return slabs{}
	}
	s := slabs{&make([]seam.Pointer[head], bins/seam.SlabBins)[0]}
	for index := uint64(seam.SlabBins); index < uint64(kept); index += seam.SlabBins {
		seam.InitPointer(s.of(index), old.of(index).Load())
	}
	return s
}

// homeOf returns a bin's home, or nil if the table does not have its slab.
func homeOf[K comparable, V any](t *table, index uint64) *head {
	if slab := t.Shared.slabs.of(index).Load(); slab != nil {
		return slab.plus(index%seam.SlabBins, headSize[K, V]())
	}
	return nil
}

// inlineWarmHome returns the hint, in a form that the compiler expands in place.
// With slots it covers the whole head, which would only slow a miss down.
func inlineWarmHome[K comparable, V any]() func(t *table, hash uint64, slots bool) {
	return func(t *table, hash uint64, slots bool) {
		if home := homeOf[K, V](t, t.Part(hash).Index); home != nil {
			seam.Warm(unsafe.Pointer(home))
			if slots {
				home.warm(unsafe.Sizeof(entry[K, V]{}))
			}
		}
	}
}

// headFor returns an empty head for the bin of hash, its home if that is unused.
//
// A home is handed out once: metaClaimed is set by a CAS from zero, and no later
// store clears it. Until its taker puts it in a bin, others only warm it or fail
// that CAS, so it is as private as a new head.
func headFor[K comparable, V any](t *table, hash uint64) *head {
	if index := t.Part(hash).Index; index >= seam.SlabBins {
		if slab := t.Shared.slabs.of(index); slab.Load() == nil && deservesSlabs(t) {
			slab.CompareAndSwap(nil, newHeads[K, V](seam.SlabBins))
		}
		if home := homeOf[K, V](t, index); home != nil {
			if home.metaWord.CompareAndSwap(0, uint64(metaClaimed)) {
				return home.init()
			}
			foundHomeTaken.Hit()
		}
	}
	return newHead[K, V]()
}

// deservesSlabs is false for a table that is being emptied, and for one that is
// nearly empty, where each entry would get a slab of its own.
func deservesSlabs(t *table) bool {
	return t.Resize() == nil && t.Shared.gen.load() >= t.Len()/sparseBins
}

// dropSlabs follows t's resize. A slow loader or iterator may hold t, and through
// it every later table, but must not hold all their heads.
func dropSlabs(t *table) {
	for index := uint64(seam.SlabBins); index < uint64(t.Len()); index += seam.SlabBins {
		t.Shared.slabs.of(index).Store(nil)
	}
}
