package chm

import (
	"math/bits"

	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/treebin"
)

// mover moves the bins of one stride.
//
// It only tries locks, for it may be running inside the callback that holds one.
// It calls the user's hasher, which may panic, only before it changes anything.
type mover[K comparable, V any] struct {
	m        *Map[K, V]
	from, to *table
	highs    *head    // the new heads of a table too small for slabs
	held     [2]*head // the locked sources, until the move is certain
}

func (mv *mover[K, V]) growing() bool { return mv.to.Len() > mv.from.Len() }

func (mv *mover[K, V]) help(r *resize) (moved int, finished bool) {
	defer mv.unlockHeld()
	return r.Help(func(unit int) bool {
		if mv.growing() {
			return mv.split(uint64(unit))
		}
		return mv.merge(uint64(unit))
	})
}

func (mv *mover[K, V]) unlockHeld() {
	for i, h := range mv.held {
		if h != nil {
			mv.held[i] = nil
			h.lock.Unlock()
		}
	}
}

// tryLock locks h if it is free and still the head of b.
func (h *head) tryLock(b *bin) bool {
	if !h.lock.TryLock() {
		return false
	}
	if b.Load() != h {
		h.lock.Unlock()
		return false
	}
	return true
}

// split moves bin i to the low and high bins of a table of twice the size.
func (mv *mover[K, V]) split(i uint64) bool {
	b := mv.from.Bin(i)
	h := b.Load()
	if h == nil {
		return b.CompareAndSwap(nil, marker)
	}
	if !h.tryLock(b) {
		return false
	}
	mv.held[0] = h
	low, high := mv.to.Part(i), mv.to.Part(i+uint64(mv.from.Len()))
	if h.isTree() {
		mv.splitTree(h, low, high)
	} else {
		mv.splitChain(h, low, high)
	}
	return true
}

// splitChain keeps h as the low head, which halves the copying and allocation.
//
// Both targets are filled before the bin is forwarded, or a reader that followed
// the marker would miss a live key. Entries leave h only after that, so a reader
// that came by the old bin notices in covers. One that came by the new bin wants
// only low keys. A traversal wants all, so metaSplitting tells it to drop the
// high keys, and the low ones that are briefly in two nodes.
//
// The high head stays locked to the end: it shares boxes with h, and an
// overwrite would recycle one that h's readers still trust.
func (mv *mover[K, V]) splitChain(h *head, low, high forwarding.Part) {
	overflow := h.next.Load()
	leaving := mv.highSlots(&h.node)
	var buffer [seam.MaxChain / 2]slotSet
	leavingOverflow := buffer[:0]
	for n := overflow; n != nil; n = n.next.Load() {
		leavingOverflow = append(leavingOverflow, mv.highSlots(n))
	}
	mv.held[0] = nil

	spare, seen := mv.from.Shared.spare, h.tags()
	upper := chainBuilder{head: mv.highHead(low, high), spare: spare}
	upper.head.lock.InitLocked()
	copyAllSlots[K, V](upper.head, h)
	upper.head.publish(seen)
	withdraw[K, V](&upper.head.node, seen.used()&^leaving)
	if overflow != nil {
		upper.rest = copyReservations[K](overflow, high, nil)
		for i, n := 0, overflow; n != nil; i, n = i+1, n.next.Load() {
			copySlots[K, V](&upper, n, leavingOverflow[i])
		}
		upper.finish()
	}

	h.setMeta(h.meta() | metaSplitting)
	seam.InitPointer(mv.to.Bin(low.Index), h)
	seam.InitPointer(mv.to.Bin(high.Index), upper.head)
	mv.from.Bin(low.Index).Store(marker)
	withdraw[K, V](&h.node, leaving)

	if overflow != nil {
		// Pull the low keys of the overflow into the slots just freed.
		compactedOverflow.Hit()
		h.advance()
		lower := chainBuilder{head: h, spare: spare, rest: copyReservations[K](overflow, low, nil)}
		for i, n := 0, overflow; n != nil; i, n = i+1, n.next.Load() {
			copySlots[K, V](&lower, n, n.tags().used()&^leavingOverflow[i])
		}
		// A reader may have passed the head before its key arrived there.
		h.advance()
		h.next.Store(lower.rest)
		h.summarize()
	}
	h.setMeta(h.meta() &^ metaSplitting)
	h.lock.UnlockAdvance()
	upper.head.lock.Unlock()
}

// highHead returns an empty head for the high half of a split.
func (mv *mover[K, V]) highHead(low, high forwarding.Part) *head {
	// A small table is one stride. Whoever retries a bin of it needs one head.
	if low.Index == 0 && high.Index < seam.SlabBins {
		mv.highs = newHeads[K, V](mv.from.Len())
	}
	if mv.highs == nil {
		return headFor[K, V](mv.to, high.Index)
	}
	return mv.highs.plus(low.Index, headSize[K, V]()).init()
}

// highSlots returns the slots of n whose keys belong in the high bin.
func (mv *mover[K, V]) highSlots(n *node) (high slotSet) {
	hasher, shift := &mv.from.Shared.hasher, bits.TrailingZeros(uint(mv.from.Len()))
	for s := n.tags().used(); s != 0; s = s.rest() {
		hash := keyhash.Inline[K]()(hasher, &entryAt[K, V](n, s.first()).key)
		// A branch on the hash would be mispredicted half the time.
		high |= s & -s * slotSet(hash>>(shift&63)&1)
	}
	return high
}

func (mv *mover[K, V]) splitTree(h *head, low, high forwarding.Part) {
	splitTreeBin.Hit()
	lower, upper := treeOf[K, V](h).Load().Split(uint64(mv.from.Len()))
	mv.place(low, lower, h)
	mv.place(high, upper, h)
	mv.forward(0, low.Index)
}

// place makes tree, with its share of source's reservations, the bin of part.
func (mv *mover[K, V]) place(part forwarding.Part, tree *treebin.Tree[K, V], source *head) {
	h := newTreeHead(tree)
	if tree.Len() < seam.MinTree {
		h = chainOf[K, V](mv.to, part.Index, h)
	}
	inheritReservations[K](h, source, part)
	mv.to.Bin(part.Index).Store(h)
}

// forward puts the marker in bin index, whose head is held[i].
func (mv *mover[K, V]) forward(i int, index uint64) {
	mv.from.Bin(index).Store(marker)
	retire[K, V](mv.held[i])
	mv.held[i] = nil
}

// merge moves two bins to bin i of a table of half the size. It builds a new
// head, so that the slabs of the larger table can be freed.
//
// The target is live from the first marker on, while readers still use the
// second source. They agree: writers of that source's keys wait for its lock,
// and a traversal that follows the first marker keeps only its own part.
func (mv *mover[K, V]) merge(i uint64) bool {
	indexes := [2]uint64{i, i + uint64(mv.to.Len())}
	for j, index := range indexes {
		b := mv.from.Bin(index)
		h := b.Load()
		if h == nil {
			h = newHead[K, V]().lockEmpty(b)
		} else if !h.tryLock(b) {
			h = nil
		}
		if h == nil {
			mv.unlockHeld()
			return false
		}
		mv.held[j] = h
	}

	if merged := mv.join(i, mv.held[0], mv.held[1]); merged != nil {
		mv.to.Bin(i).Store(merged)
	}
	for j, index := range indexes {
		mv.forward(j, index)
	}
	return true
}

// join returns a head for bin i with all that two locked bins hold, or nil if they
// are bare.
func (mv *mover[K, V]) join(i uint64, first, second *head) (merged *head) {
	switch entries := binLen[K, V](first) + binLen[K, V](second); {
	case entries == 0 && first.next.Load() == nil && second.next.Load() == nil:
		return nil
	case entries <= seam.MaxChain:
		merged = chainOf[K, V](mv.to, i, first, second)
	default:
		mergedIntoTree.Hit()
		if binLen[K, V](first) < binLen[K, V](second) {
			first, second = second, first
		}
		merged = newTreeHead(mv.m.insertAll(mv.to, mv.m.asTree(mv.to, first), second))
	}
	inheritReservations[K](merged, first, everyHash)
	inheritReservations[K](merged, second, everyHash)
	return merged
}

// chainBuilder fills a head, and then overflow nodes that nobody sees yet.
type chainBuilder struct {
	head  *head
	rest  *node
	spare bool
}

// nextSlot returns a free slot of b's chain.
func nextSlot[K comparable, V any](b *chainBuilder) (*node, uint) {
	if room := b.head.tags().room(b.spare); room != 0 {
		return &b.head.node, room.first()
	}
	if b.rest == nil || b.rest.tags().room(b.spare) == 0 {
		b.rest = newOverflow[K, V](b.rest)
	}
	return b.rest, b.rest.tags().free().first()
}

// copySlots adds the given slots of from to b's chain.
func copySlots[K comparable, V any](b *chainBuilder, from *node, slots slotSet) {
	seen := from.tags()
	for ; slots != 0; slots = slots.rest() {
		n, slot := nextSlot[K, V](b)
		copySlot[K, V](n, slot, from, slots.first())
		n.publish(n.tags().with(slot, seen.at(slots.first())))
	}
}

func (b *chainBuilder) finish() {
	if b.rest != nil {
		seam.InitPointer(&b.head.next, b.rest)
		b.head.summarize()
	}
}
