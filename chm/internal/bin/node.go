package bin

import (
	"math/bits"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// Node is a head or one link of its overflow. Its slots follow it in memory.
type Node struct {
	tagWord seam.Uint64
	next    seam.Pointer[Node]
}

// Head is the first node of a bin. The zero Head is empty, and serves no table.
type Head struct {
	lock binlock.Word
	// owner is the goroutine that is running a user's code under the lock, or 0.
	owner seam.Uint64
	Node
}

// Pointer is a bin, as a table holds it.
type Pointer = seam.Pointer[Head]

// Level is the size of a table, as it stands in a label:
//
//	bits 0-15   overflow summary: bit tag%16 is set if a key with that tag may be
//	            in the overflow. A tree sets them all.
//	bits 16-21  1 + log2 of the table's bins, or 0 for no table
type Level uint32

const (
	summaryBits        = 16
	wholeSummary       = 1<<summaryBits - 1
	levelBits    Level = 1<<binlock.LabelBits - 1<<summaryBits
)

// LevelOf returns the level of a table with that many bins.
func LevelOf(bins int) Level { return Level(bits.Len(uint(bins))) << summaryBits }

// hashBits returns how many bits of a hash choose the bin.
func (l Level) hashBits() uint { return uint(l>>summaryBits) - 1 }

// InitLevel makes a new head, which nobody can reach yet, a bin of a table.
func (h *Head) InitLevel(level Level) { h.lock.InitLabel(uint64(level)) }

// Lock returns h's lock, for waiting on.
func (h *Head) Lock() *binlock.Word { return &h.lock }

// Owner returns the word that names the goroutine that is running a user's code
// under h's lock, or holds 0.
func (h *Head) Owner() *seam.Uint64 { return &h.owner }

func (n *Node) tags() Tags { return Tags(n.tagWord.Load()) }

// publish orders the store after the filling of slots, and before their clearing.
func (n *Node) publish(t Tags) { seam.Publish(&n.tagWord, uint64(t)) }

// intact is the full second look. Having loaded mark, then seen from n, and then
// copied slots that seen shows in use, a reader learns whether the copy is whole.
//
// A writer withdraws a tag before it clears the slot, and advances the version
// before the slot is filled again. So if the copy overlapped either write, the
// tags differ; or they came back, and then the version, loaded last, differs.
func (h *Head) intact(mark binlock.Mark, n *Node, seen Tags) bool {
	return Tags(seam.Reload(&n.tagWord)) == seen && h.lock.Unchanged(mark)
}

// advance ends one step of a longer critical section. As an atomic write it also
// makes that step visible to all. The load keeps later plain writes behind the new
// version on weakly ordered hardware.
func (h *Head) advance() {
	h.lock.Advance()
	h.lock.Load()
}

// summary computes the overflow summary.
func (h *Head) summary() (summary uint64) {
	for n := h.next.Load(); n != nil; n = n.next.Load() {
		seen := n.tags()
		if seen.isTree() {
			return wholeSummary
		}
		for s := seen.used(); s != 0; s = s.rest() {
			summary |= 1 << (seen.at(s.first()) % summaryBits)
		}
	}
	return summary
}

// Len counts the entries of the bin. Without the lock it is an estimate.
func (h *Head) Len() int { return h.len() }

// len counts the entries from n on.
func (n *Node) len() (entries int) {
	for ; n != nil; n = n.next.Load() {
		seen := n.tags()
		if entries += seen.used().len(); seen.isTree() {
			entries += n.root().Load().Len()
		}
	}
	return entries
}

// HasTree reports whether the overflow is a tree.
func (h *Head) HasTree() bool { return h.treeNode() != nil }

func (h *Head) treeNode() *Node {
	if n := h.next.Load(); n != nil && n.tags().isTree() {
		return n
	}
	return nil
}

// IsBare reports whether the bin of a table with this level surely had no entries
// at some point during the call.
func (h *Head) IsBare(level Level) bool {
	mark := FirstLook(h)
	return h.tags() == 0 && Level(mark.Label()) == level && SecondLook(h, mark)
}

// trim unlinks the empty overflow nodes, unless the head is so full that the next
// inserts would only allocate them again. They keep their next, so a reader that
// stands on one still reaches the rest.
func (h *Head) trim() {
	if h.tags().free().len() <= limits.HeadSlots/4 {
		return
	}
	for prev, n := &h.Node, h.next.Load(); n != nil; n = n.next.Load() {
		if n.tags() == emptyOverflow {
			droppedOverflow.Hit()
			prev.next.Store(n.next.Load())
		} else {
			prev = n
		}
	}
}
