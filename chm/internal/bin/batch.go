package bin

import (
	"encoding/binary"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// BatchLen is how many entries a Batch shows at once. It is more than the slots
// of any chain.
const BatchLen = 64

// Batch is a private copy of the entries of some bins, made without their locks.
//
// It is filled in one of two ways. CopyChains copies whole nodes, free slots and
// all, which is cheaper than a loop whose length cannot be predicted, and shows
// them at once. CopyBin appends any number of entries, which Show then shows.
type Batch struct {
	// The entries on show are Window[i] for each i in Order[:Count].
	Window unsafe.Pointer
	Count  uint
	Order  [BatchLen + 8]uint8

	layout   *Layout
	entries  unsafe.Pointer
	capacity int
	shown    int // entries[shown:end] have been appended and not yet shown
	end      int
	trees    []treeWalk
}

// treeWalk is what is left to copy of a tree that was once a bin's.
type treeWalk struct {
	tree       *tree
	next, left int
	wanted     forwarding.Part
}

// Init gives a new Batch a buffer of BatchLen entries, or nil to have it allocate
// what it needs.
func (b *Batch) Init(l *Layout, buffer unsafe.Pointer) {
	if b.layout, b.entries = l, buffer; buffer != nil {
		b.capacity = BatchLen
	}
}

func (b *Batch) at(i int) unsafe.Pointer { return unsafe.Add(b.entries, uintptr(i)*b.layout.EntrySize) }

// Entry returns the i-th entry on show.
func (b *Batch) Entry(i uint) unsafe.Pointer {
	return unsafe.Add(b.Window, uintptr(b.Order[i])*b.layout.EntrySize)
}

// CopyChains shows the entries of as many bins as it can, from index up to stop,
// wrapping around, and returns how far it got. It stops at a bin that is locked,
// changes, has a tree, has moved or does not fit. The batch must have nothing left
// to show.
func (b *Batch) CopyChains(level Level, bins []Pointer, index, stop uint64) uint64 {
	l := b.layout
	if b.Window, b.Count = b.entries, 0; l.Boxed || b.capacity < BatchLen {
		return index
	}
	for end := uint(0); index != stop; index++ {
		h := bins[index&uint64(len(bins)-1)].Load()
		if h == nil {
			continue
		}
		mark := FirstLook(h)
		if !ServesChain(mark, level) || end > BatchLen-8 {
			break
		}
		count := b.list(h.tags().used(), end, b.Count)
		l.Entries.CopySlots(b.at(int(end)), l.slot(&h.Node, 0), headSlots)
		end += limits.HeadSlots
		for n := h.next.Load(); n != nil; n = n.next.Load() {
			seen := n.tags()
			if end > BatchLen-8 || seen.isTree() {
				return index
			}
			count = b.list(seen.used(), end, count)
			l.Entries.CopySlots(b.at(int(end)), l.slot(n, 0), overflowSlots)
			end += limits.OverflowSlots << (l.EntrySize & 1) // the next head's copy must be aligned to a word
		}
		if !SecondLook(h, mark) {
			break
		}
		b.Count = count
	}
	return index
}

// list appends to Order, after count places, those of slots copied to start on.
func (b *Batch) list(slots Slots, start, count uint) uint {
	binary.LittleEndian.PutUint64(b.Order[count%BatchLen:][:8], slots.list()+uint64(start)*everyByte)
	return count + uint(slots.len())
}

// CopyBin appends the entries of bin from, whose head is h, in whatever state it
// is. If it holds more than is wanted, shared says so. It reports false, having
// appended nothing, if the bin must be loaded again.
//
// It validates each tag of each node on its own, in a window as short as a Load's,
// so a hot key does not starve it. A key that is present throughout keeps its tag
// and its node, even when it is overwritten, so it is copied. Only a resize moves
// it. One that begins later leaves the ForwardingNode for the last check; and in
// one that is under way, which the level shows, the version must not advance.
func (b *Batch) CopyBin(s *Scheme, from *Pointer, h *Head, wanted forwarding.Part, shared bool) bool {
	copiedByTag.Hit()
	start, mark := b.end, h.lock.Load()
	var t *tree
	for n := &h.Node; n != nil; n = n.next.Load() {
		initial := n.tags()
		if initial.isTree() {
			t = n.root().Load()
		}
		for pending := initial.used(); pending != 0; {
			tag := initial.at(pending.first())
			pending &^= initial.matching(tag)
			b.copyTag(h, n, tag)
		}
	}
	changed, moving := !h.lock.Unchanged(mark), !Serves(mark, s.Level)
	if changed && moving || from.Load() != h {
		b.end = start
		return false
	}
	if !shared && !moving {
		wanted = forwarding.Part{}
	}
	if changed || shared || moving {
		b.sift(s, start, t, wanted)
	}
	if t != nil {
		b.trees = append(b.trees, treeWalk{t, int(seam.Rand() % uint64(t.Len())), t.Len(), wanted})
	}
	return true
}

// copyTag appends n's entries that have tag.
func (b *Batch) copyTag(h *Head, n *Node, tag uint64) {
	for start := b.end; ; b.end = start {
		mark := h.lock.Load()
		seen := n.tags()
		for match := seen.matching(tag); match != 0; match = match.rest() {
			b.layout.copyOut(b.extend(), n, match.first())
		}
		if h.intact(mark, n, seen) {
			return
		}
	}
}

// extend appends an entry, to be filled in.
func (b *Batch) extend() unsafe.Pointer {
	if b.end == b.capacity {
		old := *b
		b.capacity = max(2*b.capacity, 1)
		b.entries = b.layout.Entries.Allocate(Entries, b.capacity)
		for i := range b.end {
			b.layout.Entries.Copy(b.at(i), old.at(i))
		}
	}
	b.end++
	return b.at(b.end - 1)
}

// sift keeps, of the entries from start on, one for each key that is wanted and
// not in t. A key that was deleted and added again may have been met twice.
func (b *Batch) sift(s *Scheme, start int, t *tree, wanted forwarding.Part) {
	siftedBin.Hit()
	l, all := b.layout, b.end
	b.end = start
	for i := start; i < all; i++ {
		key := l.Key(b.at(i))
		hash := s.Hash(key)
		keep := wanted.Holds(hash) && (t == nil || l.position(t, hash, key) < 0)
		for j := start; keep && j < b.end; j++ {
			keep = !l.Keys.Equal(key, l.Key(b.at(j)))
		}
		if !keep {
			continue
		}
		if to := b.extend(); to != b.at(i) {
			l.Entries.Copy(to, b.at(i))
		}
	}
}

// HasRoom reports whether another bin will probably fit in the buffer.
func (b *Batch) HasRoom() bool { return len(b.trees) == 0 && b.end+limits.MaxChain <= b.capacity }

// Show shows the next of the entries that CopyBin appended, and reports false if
// there are none.
func (b *Batch) Show() bool { return (b.end > 0 || len(b.trees) > 0) && b.show() }

func (b *Batch) show() bool {
	for len(b.trees) > 0 && (b.shown == 0 && b.end < min(b.capacity, BatchLen) || b.end == 0) {
		w := &b.trees[len(b.trees)-1]
		if it := w.tree.At(w.next); w.wanted.Holds(it.hash) {
			b.layout.Entries.Copy(b.extend(), it.entry)
		}
		if w.next, w.left = (w.next+1)%w.tree.Len(), w.left-1; w.left == 0 {
			b.trees = b.trees[:len(b.trees)-1]
		}
	}
	if b.end == 0 {
		return false
	}
	b.Window, b.Count = b.at(b.shown), uint(min(b.end-b.shown, BatchLen))
	for i := range b.Count {
		b.Order[i] = uint8(i)
	}
	if b.shown += int(b.Count); b.shown == b.end {
		b.shown, b.end = 0, 0
	}
	return true
}
