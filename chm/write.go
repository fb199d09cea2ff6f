package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// inPlace reports whether an overwrite is one store to the value.
func inPlace[V any](t *table) bool {
	var value V
	return unsafe.Sizeof(value) <= wordSize && !t.Shared.spare
}

// current returns the value at c, now locked, given what the search found.
// Only an overwrite in place can have changed it.
func current[K comparable, V any](c *cursor, found V) V {
	if unsafe.Sizeof(found) <= wordSize && c.node != nil {
		return entryAt[K, V](c.node, c.slot).value
	}
	return found
}

// fill stores the first entry of an empty bin with one CAS, where it takes
// effect. It reports false if the bin is not empty.
func (m *Map[K, V]) fill(c *cursor, key K, value V) bool {
	if c.table == nil {
		return m.fillFirst(key, value)
	}
	if c.head != nil || isStray(c.table, key) {
		return false
	}
	h := headFor[K, V](c.table, c.hash)
	fillFirstSlot(h, c.hash, key, value)
	if !c.bin().CompareAndSwap(nil, h) {
		lostFill.Hit()
		withdraw[K, V](&h.node, only(0)) // its slab lives on
		return false
	}
	filledBin.Hit()
	m.commit(c, 1)
	return true
}

// fillFirst is fill for a map with no table. One CAS publishes table, entry and count.
func (m *Map[K, V]) fillFirst(key K, value V) bool {
	t := m.newGeneration(1, m.newHasher())
	fillFirstSlot(t.Bin(0).Load(), hashIn(t, key), key, value)
	seam.InitInt64(&t.Shared.gen.count.base, 1)
	return !isStray(t, key) && m.adopt(t)
}

func fillFirstSlot[K comparable, V any](h *head, hash uint64, key K, value V) {
	fillSlot(&h.node, 0, key, value)
	h.publish(h.tags().with(0, tagOf(hash)))
}

// put stores the entry at c and unlocks.
func (m *Map[K, V]) put(c *cursor, key K, value V, present bool) {
	if present {
		m.overwrite(c, key, value)
		return
	}
	m.insert(c, key, value)
	m.commit(c, 1)
}

// overwrite replaces the entry at c and unlocks.
func (m *Map[K, V]) overwrite(c *cursor, key K, value V) {
	if n := c.node; n != nil && inPlace[V](c.table) {
		overwriteInPlace(n, &entryAt[K, V](n, c.slot).value, value)
		m.checkBin(c)
		c.head.lock.Unlock()
	} else {
		m.replace(c, key, value)
		m.checkBin(c)
		c.head.lock.UnlockAdvance()
	}
	if m.resizing() {
		m.resize()
	}
}

// release unlocks a bin that has not changed.
func (m *Map[K, V]) release(c *cursor) {
	c.head.lock.Unlock()
	if m.resizing() { // it may have been waiting for this bin
		m.resize()
	}
}

// commit unlocks a bin that has gained delta entries, unless it was filled with
// no lock. Then it counts them, and resizes if need be.
func (m *Map[K, V]) commit(c *cursor, delta int) {
	if c.head != nil {
		m.checkBin(c)
		c.head.lock.UnlockAdvance()
	}
	t := c.table
	count := &t.Shared.gen.count
	var due bool
	if total, ok := count.addAlone(delta); ok {
		due = total > capacity(t) || delta < 0 && isSparse(t, total) && m.mayShrink(t)
	} else {
		due = c.sampled(count.addStriped(delta))
	}
	if due || m.resizing() {
		m.resize()
	}
}

// insert adds an absent key. It takes effect when the tag is published.
func (m *Map[K, V]) insert(c *cursor, key K, value V) {
	if isStray(c.table, key) {
		m.insertStray(c, key, value)
		return
	}
	n, tag := &c.head.node, tagOf(c.hash)
	room := n.tags().room(c.table.Shared.spare)
	if room == 0 || testmode.Tiny && c.head.chainLen() >= seam.MaxChain {
		if n = m.overflow(c, key, value); n == nil {
			return
		}
		room = n.tags().free()
	}
	slot := room.first()
	fillSlot(n, slot, key, value)
	n.publish(n.tags().with(slot, tag))
}

// overflow returns a node with room for a key that does not fit in the head.
// If the bin is a tree, or has to become one, it inserts the key and returns nil.
func (m *Map[K, V]) overflow(c *cursor, key K, value V) *node {
	h := c.head
	if h.isTree() || h.chainLen() >= seam.MaxChain {
		c.crowded = true
		m.insertInTree(c, key, value)
		return nil
	}
	// The detour comes first: once a traversal can see the key, a Load must too.
	h.setMeta(h.meta() | detourOf(tagOf(c.hash)))
	for n := h.next.Load(); n != nil; n = n.next.Load() {
		if n.tags().room(c.table.Shared.spare) != 0 {
			return n
		}
	}
	addedOverflow.Hit()
	c.crowded = true
	n := newOverflow[K, V](h.next.Load())
	h.next.Store(n)
	return n
}

// overwriteInPlace takes effect at the store of the value. Publishing the tags
// unchanged orders that store after the writes that made the value, and the
// reader's second look at them completes the pair.
func overwriteInPlace[V any](n *node, place *V, value V) {
	n.publish(n.tags())
	seam.RacyWrite(place, value)
}

// replace overwrites an entry by way of its node's spare slot. It takes effect
// when one store swaps the two tags, so readers see the key in exactly one slot.
func (m *Map[K, V]) replace(c *cursor, key K, value V) {
	n, slot := c.node, c.slot
	if n == nil {
		m.replaceInTree(c, key, value)
		return
	}
	usedSpare.Hit()
	seen := n.tags()
	spare := seen.free().first()
	swapped := seen.without(only(slot)).with(spare, seen.at(slot))
	if !boxed[K, V]() {
		fillSlot(n, spare, key, value)
		n.publish(swapped)
		clearSlot[K, V](n, slot)
		return
	}
	// A box is recycled as a slot is, and the same second look guards it.
	boxes := boxesOf[K, V](c.table.Shared.gen)
	old, box := entryAt[K, V](n, slot), boxes.Get()
	seam.RacyWrite(box, entry[K, V]{value, key})
	setBox(n, spare, box)
	n.publish(swapped)
	clearSlot[K, V](n, slot)
	seam.RacyWrite(old, entry[K, V]{})
	boxes.Put(old)
}

// remove deletes the entry at c and unlocks. It takes effect when the tag is
// withdrawn.
func (m *Map[K, V]) remove(c *cursor, key K) {
	if n := c.node; n == nil {
		m.removeFromTree(c, key)
	} else {
		n.publish(n.tags().without(only(c.slot)))
		clearSlot[K, V](n, c.slot)
		if n != &c.head.node {
			c.head.tidy()
		}
	}
	m.commit(c, -1)
}

// withdraw deletes slots of n. It takes effect when the tags are published.
func withdraw[K comparable, V any](n *node, slots slotSet) {
	n.publish(n.tags().without(slots))
	for ; slots != 0; slots = slots.rest() {
		clearSlot[K, V](n, slots.first())
	}
}

// tidy follows deletes from overflow nodes. It drops the empty ones, unless the
// head is so full that the next inserts would only allocate them again.
func (h *head) tidy() {
	roomy := h.tags().free().len() > seam.HeadSlots/4
	h.unlink(func(n *node) bool {
		if roomy && n.tags() == emptyTags(seam.OverflowSlots) {
			droppedOverflow.Hit()
			return true
		}
		return false
	})
}
