package chm

import (
	"encoding/binary"

	"github.com/concurrent/concurrent/internal/seam"
)

// batchLen is more than the slots of any chain.
const batchLen = 64

// batch is a private copy of several nodes, free slots and all: copying those is
// cheaper than a loop whose length cannot be predicted.
type batch[K comparable, V any] struct {
	end     uint                // how much of entries is written
	count   uint                // how much of order is
	order   [batchLen + 8]uint8 // the places in entries that hold an entry
	entries [batchLen]entry[K, V]
}

func (b *batch[K, V]) reset() { b.end, b.count = 0, 0 }

func (b *batch[K, V]) each(yield func(K, V) bool) bool {
	for _, i := range b.order[:b.count] {
		if e := &b.entries[i%batchLen]; !yield(e.key, e.value) {
			return false
		}
	}
	return true
}

func (b *batch[K, V]) add(key K, value V) {
	b.entries[b.end] = entry[K, V]{value, key}
	b.order[b.count] = uint8(b.end)
	b.end++
	b.count++
}

// copyBins adds the chains of t's bins from index up to stop, and returns how far
// it got. It stops at a bin that changes, may not fit, is not a chain, or has one
// of the flags in refuse.
//
// With the version unchanged, a copy overlapped at most one step of one writer.
// Outside a split no such step puts a key in two nodes, or moves one between
// nodes, and within a node one tag word shows each key once.
func (b *batch[K, V]) copyBins(t *table, index, stop uint64, refuse meta) uint64 {
	type (
		headSlots     = [seam.HeadSlots]entry[K, V]
		overflowSlots = [seam.OverflowSlots]entry[K, V]
	)
	refuse |= metaTree | metaMarker
	end, count := b.end, b.count
	for ; index != stop; index++ {
		from := t.Bin(index)
		h := from.Load()
		if h == nil {
			continue
		}
		mark := h.lock.Load()
		if h.meta()&refuse != 0 {
			break
		}
		if end > batchLen-8 {
			break
		}
		seen := h.tags()
		count = b.list(seen.used(), end, count)
		if boxed[K, V]() {
			b.copyBoxes(&h.node, seen.used(), end)
		} else {
			seam.RacyCopy((*headSlots)(b.entries[end:end+seam.HeadSlots]), inlineSlots[headSlots](&h.node))
		}
		end += seam.HeadSlots
		// Each node gets the first half of intact; covers has the second.
		if seam.ReadFence(); h.tags() != seen {
			break
		}
		for n := h.next.Load(); n != nil; n = n.next.Load() {
			if seen = n.tags(); seen == noSlots {
				break
			}
			if end > batchLen-8 {
				return index
			}
			count = b.list(seen.used(), end, count)
			if boxed[K, V]() {
				b.copyBoxes(n, seen.used(), end)
			} else {
				seam.RacyCopy((*overflowSlots)(b.entries[end:end+seam.OverflowSlots]), inlineSlots[overflowSlots](n))
			}
			end += seam.OverflowSlots
			if seam.ReadFence(); n.tags() != seen {
				return index
			}
		}
		if !h.covers(from, mark) {
			break
		}
		b.end, b.count = end, count
	}
	return index
}

// list appends to order, after count places, those of slots copied to start on.
func (b *batch[K, V]) list(slots slotSet, start, count uint) uint {
	binary.LittleEndian.PutUint64(b.order[count%batchLen:][:8], slots.list()+uint64(start)*everyByte)
	return count + uint(slots.len())
}

// copyBoxes copies some entries of n to their places from start on.
func (b *batch[K, V]) copyBoxes(n *node, slots slotSet, start uint) {
	for ; slots != 0; slots = slots.rest() {
		if e := entryAt[K, V](n, slots.first()); e != nil {
			seam.RacyCopy(&b.entries[start+slots.first()], e)
		}
	}
}

// copyByTag fills the empty batch from a bin whose version will not hold still.
// It validates each tag of each node on its own, in a window as short as a Load's.
//
// A key that is present throughout keeps its tag and its node, even when it is
// overwritten, so it is copied. Only a split moves it, and one that had not begun
// at the first check below leaves the marker for the last. A key that is deleted
// and added again may be met twice, so the batch needs sifting.
func (b *batch[K, V]) copyByTag(from *bin, h *head) bool {
	if h.meta()&metaSplitting != 0 {
		return false
	}
	scannedByTag.Hit()
	for n := &h.node; n != nil; n = n.next.Load() {
		initial := n.tags()
		for pending := initial.used(); pending != 0; {
			if b.end > batchLen-seam.HeadSlots {
				return false
			}
			tag := initial.at(pending.first())
			pending &^= initial.matching(tag)
			b.copyTag(h, n, tag)
		}
	}
	return from.Load() == h
}

// copyTag adds n's entries that have tag.
func (b *batch[K, V]) copyTag(h *head, n *node, tag uint64) {
	for end, count := b.end, b.count; ; b.end, b.count = end, count {
		mark := h.lock.Load()
		seen := n.tags()
		for match := seen.matching(tag); match != 0; match = match.rest() {
			b.add(copyEntry(entryAt[K, V](n, match.first())))
		}
		if h.intact(mark, n, seen) {
			return
		}
	}
}

// sift keeps one entry for each key that is wanted.
func (b *batch[K, V]) sift(wanted func(K) bool) {
	siftedBin.Hit()
	all := b.order[:b.count]
	b.count = 0
	for _, i := range all {
		key := b.entries[i].key
		if wanted(key) && b.each(func(kept K, _ V) bool { return kept != key }) {
			b.order[b.count] = i
			b.count++
		}
	}
}
