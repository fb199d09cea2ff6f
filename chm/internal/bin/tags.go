package bin

import (
	"math/bits"

	"github.com/concurrent/concurrent/chm/internal/limits"
)

// Tags is a node's word of tags, a byte for each slot. A slot in use has a byte
// of its key's hash, so that one load rules out nearly all the other slots.
type Tags uint64

const (
	tagFree    = 0
	tagMissing = 1 // the node has no such slot
	minTag     = 2

	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
	lowBits   = 0x7f * everyByte

	// noSlots are the tags of the node that holds a tree.
	noSlots Tags = tagMissing * everyByte
	// The slots that each kind of node has.
	headSlots     Slots = highBits >> (64 - 8*limits.HeadSlots)
	overflowSlots Slots = highBits >> (64 - 8*limits.OverflowSlots)
)

// emptyOverflow are the tags of an overflow node with no entries.
const emptyOverflow = noSlots >> (8 * limits.OverflowSlots) << (8 * limits.OverflowSlots)

func (t Tags) isTree() bool { return t == noSlots }

// matching returns exactly the slots that have tag.
func (t Tags) matching(tag uint64) Slots {
	return nonZero(uint64(t)^tag*everyByte) ^ highBits
}

func (t Tags) free() Slots { return t.matching(tagFree) & headSlots }

func (t Tags) used() Slots { return nonZero(uint64(t) &^ everyByte) }

// room returns the free slots, less the one that overwrites may need as a spare.
func (t Tags) room(spare bool) Slots {
	free := t.free()
	if spare && free.rest() == 0 {
		return 0
	}
	return free
}

func (t Tags) at(slot uint) uint64 { return uint64(t) >> (8 * slot & 63) & 0xff }

// with gives a free slot its tag.
func (t Tags) with(slot uint, tag uint64) Tags { return t | Tags(tag<<(8*slot&63)) }

// without frees the given slots.
func (t Tags) without(slots Slots) Tags { return t &^ Tags(slots>>7*0xff) }

// Slots holds slot i if the top bit of byte i is set.
type Slots uint64

func nonZero(x uint64) Slots { return Slots((x&lowBits + lowBits | x) & highBits) }

func only(slot uint) Slots { return 0x80 << (8 * slot & 63) }

func (s Slots) first() uint { return First(s) }

func (s Slots) rest() Slots { return s & (s - 1) }

// list returns the slots' numbers, a byte each, from the lowest byte on.
func (s Slots) list() uint64 { return slotLists[uint8(s>>7*0x0102040810204080>>56)] }

var slotLists = func() (lists [256]uint64) {
	for set := 1; set < len(lists); set++ {
		lists[set] = lists[set&(set-1)]<<8 | uint64(bits.TrailingZeros(uint(set)))
	}
	return lists
}()

func (s Slots) len() int { return int(s >> 7 * everyByte >> 56) }
