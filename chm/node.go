package chm

import (
	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/seam"
)

// node is one link of a bin's chain. Its slots follow it in memory (layout.go).
// A chain is the head, then overflow nodes, then reservations, which have no
// slots. Only the holder of the head's lock changes any of them.
type node struct {
	tagWord seam.Uint64
	next    seam.Pointer[node]
}

// head is the first node of a bin.
//
// The lock's version covers the whole chain. Every critical section that
// changes more than a one-word value ends by advancing it, and it also advances
// between the freeing of a slot and its refilling.
type head struct {
	lock     binlock.Word
	metaWord seam.Uint64
	node
}

// meta is the rest of what a head knows:
//
//	bits 0-15   detours: bit tag%16 is set if a key with that tag may be in an
//	            overflow node or reserved. Trees and markers set them all, so a
//	            miss tests one bit before it stops at the head.
//	bits 16-19  the flags below
//	bits 20-63  the goroutine that is running user code under the lock, or 0
type meta uint64

const (
	allDetours    meta = 1<<16 - 1
	metaTree      meta = 1 << 16
	metaMarker    meta = 1 << 17
	metaSplitting meta = 1 << 18
	metaClaimed   meta = 1 << 19
	ownerShift         = 20
	ownerBits          = ^meta(1<<ownerShift - 1)
)

func detourOf(tag uint64) meta { return 1 << (tag % 16) }

func (n *node) tags() tags { return tags(n.tagWord.Load()) }

// publish orders the store after the filling of slots, and before their clearing.
func (n *node) publish(t tags) { seam.Publish(&n.tagWord, uint64(t)) }

func (h *head) meta() meta { return meta(h.metaWord.Load()) }

func (h *head) setMeta(m meta) { seam.Publish(&h.metaWord, uint64(m)) }

func (h *head) isTree() bool { return h.meta()&metaTree != 0 }

// marker is the ForwardingNode of every resize. It looks like a head with no
// slots, so that a hit never tests for it. Nobody locks it.
var marker = func() *head {
	h := new(head)
	h.publish(noSlots)
	h.setMeta(metaMarker | allDetours)
	return h
}()

// intact is a reader's second look. Having loaded mark, then seen from n, and
// then copied slots that seen shows in use, it learns whether the copy is whole.
//
// A writer withdraws a tag before it clears the slot, and advances the version
// before the slot is filled again. So if the copy overlapped either write, the
// tags differ; or they came back, and then the version, loaded last, differs.
// The lock bits play no part, so a stalled writer holds up no reader.
func (h *head) intact(mark binlock.Mark, n *node, seen tags) bool {
	seam.ReadFence()
	return n.tags() == seen && h.lock.Unchanged(mark)
}

// still is intact for the head itself, but cheaper and stricter: it also fails if
// a lock bit has changed.
func (h *head) still(mark binlock.Mark, seen tags) bool {
	seam.ReadFence()
	return uint64(h.tags()^seen)|uint64(h.lock.Load()^mark) == 0
}

// advance ends one step of a longer critical section. The load keeps later
// plain writes behind the new version on weakly ordered hardware.
func (h *head) advance() {
	h.lock.Advance()
	h.lock.Load()
}

// summarize recomputes the detours from the chain.
func (h *head) summarize() {
	m := h.meta()
	if m&metaTree != 0 {
		return
	}
	m &^= allDetours
	for n := h.next.Load(); n != nil; n = n.next.Load() {
		t := n.tags()
		if t == noSlots {
			m |= detourOf(tagOf(n.reservation().hash))
		}
		for s := t.used(); s != 0; s = s.rest() {
			m |= detourOf(t.at(s.first()))
		}
	}
	h.setMeta(m)
}

// chainLen counts the entries in h's chain.
func (h *head) chainLen() (entries int) {
	for n := &h.node; n != nil; n = n.next.Load() {
		entries += n.tags().used().len()
	}
	return entries
}

// unlink removes the nodes for which drop is true. They keep their next, so a
// reader that stands on one still reaches the rest.
func (h *head) unlink(drop func(*node) bool) {
	prev := &h.node
	for n := prev.next.Load(); n != nil; n = n.next.Load() {
		if drop(n) {
			prev.next.Store(n.next.Load())
		} else {
			prev = n
		}
	}
	h.summarize()
}

// covers reports whether a walk of h's chain, begun at mark, saw all of bin b.
// Entries leave a head only after the bin has stopped pointing to it, and move
// within a chain only between two advances of the version.
func (h *head) covers(b *bin, mark binlock.Mark) bool {
	return h.lock.Unchanged(mark) && b.Load() == h
}
