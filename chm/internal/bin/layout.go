package bin

import (
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

// This file does the arithmetic between a node and the memory behind it. It is
// sound because nodes come only from a Layout's Types, and a map has one Layout.

const wordSize = unsafe.Sizeof(uintptr(0))

// Layout describes the entries of one kind of map.
type Layout struct {
	Keys keyhash.Keys
	// Entries handles entries, and Slots what is in a node. They differ if Boxed.
	Entries, Slots                           Types
	EntrySize, SlotSize, HeadSize, KeyOffset uintptr
	Boxed                                    bool
	// Spare is set if each node keeps a slot free for overwrites: the value is not
	// one word, or a new key can be told from the equal old one.
	Spare bool

	valueIsPointer bool
	valueSize      uintptr
	// boxes recycles those of overwritten entries, for all maps of this kind.
	boxes *seam.Pool[box]
}

// box stands for an entry that is too large for a slot. Only Types make one.
type box struct{ _ byte }

// NewLayout describes entries, but for their keys: see WithKeys. boxes must be
// the Types of unsafe.Pointer.
func NewLayout(entries, boxes Types) *Layout {
	t := entries.Entry()
	value, key := t.Field(0).Type, t.Field(1)
	l := &Layout{Entries: entries, Slots: entries, EntrySize: t.Size(), SlotSize: t.Size(), KeyOffset: key.Offset}
	if l.Boxed = IsBoxed(t.Size()); l.Boxed {
		l.Slots, l.SlotSize, l.boxes = boxes, wordSize, new(seam.Pool[box])
	}
	l.HeadSize = HeadSize(l.SlotSize)
	var scalar bool
	scalar, l.valueIsPointer = classify(value)
	l.Spare, l.valueSize = !scalar, value.Size()
	return l
}

// WithKeys returns a copy of l whose keys are treated as keys says.
func (l Layout) WithKeys(keys *keyhash.Keys) *Layout {
	l.Keys, l.Spare = *keys, l.Spare || keys.Inexact
	return &l
}

// classify reports whether a plain copy of t is at most one aligned load or store,
// which the Go memory model never tears, and whether that is of a pointer.
func classify(t reflect.Type) (scalar, pointer bool) {
	switch kind := t.Kind(); {
	case t.Size() == 0:
		return true, false
	case t.Size() > wordSize || kind == reflect.Complex64:
		return false, false
	case kind == reflect.Array && t.Len() == 1:
		return classify(t.Elem())
	case kind == reflect.Struct && t.NumField() == 1:
		return classify(t.Field(0).Type)
	default:
		return kind != reflect.Array && kind != reflect.Struct, kind > reflect.Complex128
	}
}

// Key returns the key of an entry.
func (l *Layout) Key(entry unsafe.Pointer) unsafe.Pointer { return unsafe.Add(entry, l.KeyOffset) }

// Clone returns a copy of an entry on the heap.
func (l *Layout) Clone(entry unsafe.Pointer) unsafe.Pointer {
	clone := l.Entries.Allocate(Entries, 1)
	l.Entries.Copy(clone, entry)
	return clone
}

// Erase zeroes an entry.
func (l *Layout) Erase(entry unsafe.Pointer) { l.Entries.Clear(entry, only(0)) }

// NewHeads returns the first of count adjacent heads.
func (l *Layout) NewHeads(count int) *Head { return (*Head)(l.Slots.Allocate(Heads, count)) }

// NewFirstHead returns a head, and the extra that was allocated with it.
func (l *Layout) NewFirstHead() (h *Head, extra unsafe.Pointer) {
	p := l.Slots.Allocate(FirstHead, 1)
	return (*Head)(p), unsafe.Add(p, l.HeadSize)
}

// HeadAt returns head i of those that NewHeads made with first.
func HeadAt[P *Head](first P, i uint64, size uintptr) *Head {
	return (*Head)(unsafe.Add(unsafe.Pointer((*Head)(first)), uintptr(i)*size))
}

// newOverflow returns an empty overflow node that leads on to next.
func (l *Layout) newOverflow(next *Node) *Node {
	n := (*Node)(l.Slots.Allocate(overflowNode, 1))
	seam.InitUint64(&n.tagWord, uint64(emptyOverflow))
	seam.InitPointer(&n.next, next)
	return n
}

func (l *Layout) slot(n *Node, i uint) unsafe.Pointer { return SlotAt(n, i, l.SlotSize) }

// entry returns the entry in slot i. Without the lock it may be torn, or nil for
// a box that has just been dropped, and then the second look fails.
func (l *Layout) entry(n *Node, i uint) unsafe.Pointer {
	slot := SlotAt(n, i, l.SlotSize)
	if l.Boxed {
		return seam.RacyRead((*unsafe.Pointer)(slot))
	}
	return slot
}

// copyOut copies the entry in slot i, which a writer may be changing.
func (l *Layout) copyOut(dst unsafe.Pointer, n *Node, i uint) {
	if e := l.entry(n, i); e != nil {
		l.Entries.Copy(dst, e)
	}
}

// add copies entry to a free slot. It takes effect when the tag is published.
func (l *Layout) add(n *Node, i uint, tag uint64, entry unsafe.Pointer) {
	if l.Boxed {
		seam.RacyWrite((*unsafe.Pointer)(l.slot(n, i)), l.Clone(entry))
	} else {
		l.Entries.Copy(l.slot(n, i), entry)
	}
	n.publish(n.tags().with(i, tag))
}

// withdraw deletes slots of n. It takes effect when the tags are published.
func (l *Layout) withdraw(n *Node, slots Slots) {
	n.publish(n.tags().without(slots))
	l.Slots.Clear(l.slot(n, 0), slots)
}
