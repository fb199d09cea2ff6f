package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

type (
	table  = forwarding.Table[head, traits]
	resize = forwarding.Resize[head, traits]
	bin    = seam.Pointer[head]
)

// traits is what an operation needs besides the bins. Each table has its own
// copy, so that it lies beside what has just been loaded.
type traits struct {
	hasher keyhash.Hasher
	slabs  slabs
	gen    *generation
	// spare is set if overwrites go through a spare slot: the value is not one
	// word, or the new key can be told from the equal old one.
	spare  bool
	factor loadFactor
}

// generation is the map's contents between two Clears. An operation loads the
// root table once and stays within its generation, so one that a Clear overtakes
// takes effect just before that Clear, and neither its entry nor its count can
// turn up afterwards.
type generation struct {
	count counter
	// crowd counts the reservations beyond the first few of each bin, so that
	// many loaders at once grow the table as entries would.
	crowd seam.Int64
	// contended is set once writers have collided in a small table.
	contended seam.Bool
	// strays is a tree bin outside the table, for keys unequal to themselves.
	// They hash at random, so no resize or traversal could place them.
	strays bin
	// boxes recycles the boxes of overwritten entries. Nil if entries are inline.
	boxes unsafe.Pointer
}

// seedling is what a generation of one bin allocates along with its head. The
// table is left out: through its resize it would keep every later table alive.
type seedling struct {
	generation
	only [1]bin
}

// newGeneration returns the first table of an empty generation.
func (m *Map[K, V]) newGeneration(bins int, hasher keyhash.Hasher) *table {
	var t *table
	if bins == 1 {
		h, s := newSeedling[K, V]()
		seam.InitPointer(&s.only[0], h)
		t = forwarding.NewTable[head, traits](s.only[:])
		t.Shared.gen = &s.generation
	} else {
		t = forwarding.NewTable[head, traits](make([]bin, bins))
		t.Shared.gen, t.Shared.slabs = new(generation), newSlabs(bins, slabs{}, 0)
	}
	t.Shared.hasher, t.Shared.spare = hasher, needsSpare[V](hasher)
	t.Shared.factor = factorFor[K, V](bins, t.Shared.spare)
	if boxed[K, V]() {
		t.Shared.gen.boxes = newBoxes[K, V]()
	}
	return t
}

func needsSpare[V any](hasher keyhash.Hasher) bool { return hasher.Inexact || !isScalar[V]() }

// newHasher returns a freshly seeded hasher for m's keys.
func (m *Map[K, V]) newHasher() keyhash.Hasher {
	if m.config != nil && m.config.hasher.Hash != nil {
		return keyhash.Custom(&m.config.hasher.Hash)
	}
	return keyhash.For[K]()
}

// rootOrNew returns the root table, making one for the first write.
func (m *Map[K, V]) rootOrNew() *table {
	for {
		if t := m.root.Load(); t != nil {
			return t
		}
		if t := m.newGeneration(1, m.newHasher()); m.adopt(t) {
			return t
		}
	}
}

// adopt makes t the root, unless another writer has been first.
func (m *Map[K, V]) adopt(t *table) bool {
	if !m.root.CompareAndSwap(nil, t) {
		lostFirstUse.Hit()
		return false
	}
	return true
}

func hashIn[K comparable](t *table, key K) uint64 { return keyhash.Of(&t.Shared.hasher, key) }

// Clear removes all entries at once. It waits for no writer and no loader.
func (m *Map[K, V]) Clear() {
	var t *table
	if bins := m.minBins(); bins > 1 {
		t = m.newGeneration(bins, m.newHasher())
	}
	m.root.Store(t)
}

// Len returns the number of entries. It is exact while no write is in progress,
// and otherwise a close estimate that is never negative.
func (m *Map[K, V]) Len() int {
	if t := m.root.Load(); t != nil {
		return t.Shared.gen.count.sum()
	}
	return 0
}
