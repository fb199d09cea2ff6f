package chm

import "math/bits"

// tags is a node's word of tags, a byte for each slot. A slot in use has a byte
// of its key's hash, so that one load rules out nearly all the other slots.
type tags uint64

const (
	tagFree    = 0
	tagMissing = 1 // the node has no such slot
	minTag     = 2

	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
	lowBits   = 0x7f * everyByte

	noSlots tags = tagMissing * everyByte
)

// tagOf takes the top of the hash, since the bottom chooses the bin.
func tagOf(hash uint64) uint64 { return max(hash>>56, minTag) }

// emptyTags returns the tags of an empty node with that many slots.
func emptyTags(slots int) tags { return noSlots >> (8 * slots) << (8 * slots) }

// candidates returns the slots that have tag. A borrow may add a slot whose tag
// differs in the lowest bit. Such a slot is in use too, as tags start at 2.
func (t tags) candidates(tag uint64) slotSet {
	x := uint64(t) ^ tag*everyByte
	return slotSet((x - everyByte) &^ x & highBits)
}

// matching returns exactly the slots that have tag.
func (t tags) matching(tag uint64) slotSet {
	return nonZero(uint64(t)^tag*everyByte) ^ highBits
}

func (t tags) free() slotSet { return t.matching(tagFree) }

func (t tags) used() slotSet { return nonZero(uint64(t) &^ everyByte) }

// room returns the free slots, less the one that overwrites may need as a spare.
func (t tags) room(spare bool) slotSet {
	free := t.free()
	if spare && free.rest() == 0 {
		return 0
	}
	return free
}

func (t tags) at(slot uint) uint64 { return uint64(t) >> (8 * slot & 63) & 0xff }

// with gives a free slot its tag.
func (t tags) with(slot uint, tag uint64) tags { return t | tags(tag<<(8*slot&63)) }

// without frees the given slots.
func (t tags) without(slots slotSet) tags { return t &^ tags(slots>>7*0xff) }

// slotSet holds slot i if the top bit of byte i is set.
type slotSet uint64

func nonZero(x uint64) slotSet { return slotSet((x&lowBits + lowBits | x) & highBits) }

func only(slot uint) slotSet { return 0x80 << (8 * slot & 63) }

func (s slotSet) first() uint { return uint(bits.TrailingZeros64(uint64(s))) / 8 }

func (s slotSet) rest() slotSet { return s & (s - 1) }

// list returns the slots' numbers, a byte each, from the lowest byte on.
func (s slotSet) list() uint64 { return slotLists[uint8(s>>7*0x0102040810204080>>56)] }

var slotLists = func() (lists [256]uint64) {
	for set := 1; set < len(lists); set++ {
		lists[set] = lists[set&(set-1)]<<8 | uint64(bits.TrailingZeros(uint(set)))
	}
	return lists
}()

func (s slotSet) len() int { return int(s >> 7 * everyByte >> 56) }
