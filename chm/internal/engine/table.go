package engine

import (
	"math"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/chm/internal/loads"
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// Table is an array of bins.
type Table = forwarding.Table[bin.Head, Shared]

// Shared is what an operation needs besides the bins. Each table has its own
// copy, so that it lies beside what has just been loaded.
type Shared struct {
	bin.Scheme
	slabs    *bin.Pointer // the first of the list; nil in a table of less than a slab
	gen      *generation
	capacity int // the entries above which the table grows
}

// generation is the map's contents between two Clears. An operation loads the
// root table and stays within its generation, so one that a Clear overtakes takes
// effect just before that Clear, and neither its entry nor its count can turn up
// afterwards.
type generation struct {
	count counter
	loads seam.Pointer[loads.Table] // nil until the first load
	// nanKeys is a table of one bin that never grows, for keys unequal to
	// themselves. No look-up can find them, and they may hash at random.
	nanKeys seam.Pointer[forwarding.Table[bin.Head, Shared]] // Go 1.26 cannot take the alias in a cycle
	// resumeAt is the bin where the last sweep that stopped early did so.
	resumeAt seam.Uint32
	// collisions counts the writers that have found their bin locked in a small table.
	collisions seam.Uint32
}

// First is what a generation of one bin allocates along with its head.
type First struct {
	table Table
	gen   generation
	bins  [1]bin.Pointer
}

// newGeneration returns the first table of an empty generation.
func newGeneration(l *bin.Layout, bins int, seed uint64) *Table {
	if bins > 1 {
		t := newTable(l, bins, seed, new(generation))
		for index := 0; index < bins; index += limits.SlabBins {
			ensureSlab(t, uint64(index))
		}
		return t
	}
	h, extra := l.NewFirstHead()
	first := (*First)(extra)
	initTable(&first.table, first.bins[:], l, seed, &first.gen)
	h.InitLevel(first.table.Shared.Level)
	seam.InitPointer(&first.bins[0], h)
	return &first.table
}

func newTable(l *bin.Layout, bins int, seed uint64, gen *generation) *Table {
	t := new(Table)
	initTable(t, make([]bin.Pointer, bins), l, seed, gen)
	if bins >= limits.SlabBins {
		t.Shared.slabs = &make([]bin.Pointer, bins/limits.SlabBins)[0]
	}
	return t
}

func initTable(t *Table, bins []bin.Pointer, l *bin.Layout, seed uint64, gen *generation) {
	t.Init(bins)
	s := &t.Shared
	s.Layout, s.Seed, s.Level, s.Class = l, seed, bin.LevelOf(len(bins)), l.Keys.Class
	s.gen, s.capacity = gen, capacityOf(l, len(bins))
}

// nanKeysOf returns the table for NaN keys of t's generation.
func nanKeysOf(t *Table) *Table {
	s := &t.Shared
	if s.gen.nanKeys.Load() == nil {
		made := newTable(s.Layout, 1, s.Seed, s.gen)
		made.Shared.capacity = math.MaxInt
		s.gen.nanKeys.CompareAndSwap(nil, made)
	}
	return s.gen.nanKeys.Load()
}

// In a large table, the bin and then its head would be two cache misses in a row.
// So heads come in slabs, and each bin has a home there: a head whose address
// follows from the bin's index. An operation goes straight to the home, and the
// home's label tells it whether that is the bin's head.
//
// A slab is made before any of its bins can be reached. A split leaves the old
// head at its index, so a grown table inherits its predecessor's slabs. The first
// slab of a table that began small is missing, or a small map would pay for it all.

// slabOf is for a table that has a list of slabs. This and the next two are
// generic so that they inline anywhere.
func slabOf[P *Table](t P, index uint64) *bin.Pointer {
	return (*bin.Pointer)(unsafe.Add(unsafe.Pointer((*Table)(t).Shared.slabs), uintptr(index/limits.SlabBins)*unsafe.Sizeof(bin.Pointer{})))
}

// IsCold reports whether t is large enough for homes to pay.
func IsCold[P *Table](t P) bool { return (*Table)(t).Mask() >= limits.MinColdBins-1 }

// Slab returns the slab of a bin's home in a cold table, or nil.
func Slab[P *Table](t P, hash uint64) *bin.Head {
	return slabOf((*Table)(t), hash&(*Table)(t).Mask()).Load()
}

// homeOf returns the home of the bin of hash, or nil if it has none.
func homeOf(t *Table, hash uint64) *bin.Head {
	if t.Shared.slabs != nil {
		if slab := Slab(t, hash); slab != nil {
			return bin.HeadAt(slab, hash%limits.SlabBins, t.Shared.Layout.HeadSize)
		}
	}
	return nil
}

// guess returns what is probably the head for hash, and may be nil.
func guess(t *Table, hash uint64) *bin.Head {
	if IsCold(t) {
		if home := homeOf(t, hash); home != nil {
			return home
		}
	}
	return t.Bin(hash).Load()
}

// headFor returns the head with which to fill the empty bin of hash: its home, for
// which other writers may be bidding too, or else a new one.
func headFor(t *Table, hash uint64) *bin.Head {
	if home := homeOf(t, hash); home != nil {
		return home
	}
	return t.Shared.Layout.NewHeads(1)
}

// ensureSlab gives a bin its home, if the table is large enough. Helpers of two
// units of one stride may race here.
func ensureSlab(t *Table, index uint64) {
	if t.Shared.slabs != nil && slabOf(t, index).Load() == nil {
		slabOf(t, index).CompareAndSwap(nil, t.Shared.Layout.NewHeads(limits.SlabBins))
	}
}

// inheritSlabs gives the unpublished t the slabs of its smaller predecessor.
func inheritSlabs(t, from *Table) {
	for index := uint64(0); from.Shared.slabs != nil && index < uint64(from.Len()); index += limits.SlabBins {
		seam.InitPointer(slabOf(t, index), slabOf(from, index).Load())
	}
}
