package chm

import (
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/treebin"
)

// This file holds every cast between a node and the memory behind it. Each is
// sound because nodes are allocated only here, as the first field of the struct
// that the cast names, and a map uses one K and V throughout.

// entry has the value first, since Go pads a struct that ends in an empty field.
type entry[K comparable, V any] struct {
	value V
	key   K
}

// maxInline is the largest entry that sits in its slot. For a larger one, free
// slots would waste too much, so the slot points to a box.
const maxInline = 48

const wordSize = unsafe.Sizeof(uintptr(0))

// boxed folds to a constant in each instantiation.
func boxed[K comparable, V any]() bool { return unsafe.Sizeof(entry[K, V]{}) > maxInline }

type headOf[S any] struct {
	head
	slots [seam.HeadSlots]S
}

// seedlingOf puts the head first, so that the slots part its lock from the count.
type seedlingOf[S any] struct {
	headOf[S]
	seedling
}

type overflowOf[S any] struct {
	node
	slots [seam.OverflowSlots]S //nolint:unused // reached through node.slot
}

type treeHead[K comparable, V any] struct {
	head
	tree seam.Pointer[treebin.Tree[K, V]]
}

type reservationOf[K comparable] struct {
	reservation
	key K
}

// slot returns the address of slot i, where each has that size.
func (n *node) slot(i uint, size uintptr) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(n), unsafe.Sizeof(*n)+uintptr(i)*size)
}

// entryAt returns the entry in slot i. Without the lock it may be torn, or nil
// for a box that has just been dropped, and then the second look fails.
func entryAt[K comparable, V any](n *node, i uint) *entry[K, V] {
	if unsafe.Sizeof(entry[K, V]{}) > maxInline {
		return seam.RacyRead((**entry[K, V])(n.slot(i, wordSize)))
	}
	return (*entry[K, V])(n.slot(i, unsafe.Sizeof(entry[K, V]{})))
}

// copyEntry copies *e, which a writer may be changing. The value has a read of
// its own, so that one which is overwritten in place is a single load.
func copyEntry[K comparable, V any](e *entry[K, V]) (key K, value V) {
	if unsafe.Sizeof(*e) > maxInline && e == nil {
		return key, value
	}
	return seam.RacyRead(&e.key), seam.RacyRead(&e.value)
}

// fillSlot writes a free slot.
func fillSlot[K comparable, V any](n *node, i uint, key K, value V) {
	if unsafe.Sizeof(entry[K, V]{}) > maxInline {
		seam.RacyWrite((**entry[K, V])(n.slot(i, wordSize)), &entry[K, V]{value, key})
		return
	}
	seam.RacyWrite((*entry[K, V])(n.slot(i, unsafe.Sizeof(entry[K, V]{}))), entry[K, V]{value, key})
}

// boxesOf returns the pool of a generation whose entries are boxed.
func boxesOf[K comparable, V any](g *generation) *seam.Pool[entry[K, V]] {
	return (*seam.Pool[entry[K, V]])(g.boxes)
}

func newBoxes[K comparable, V any]() unsafe.Pointer {
	return unsafe.Pointer(new(seam.Pool[entry[K, V]]))
}

// setBox writes a free slot of a node whose entries are boxed.
func setBox[K comparable, V any](n *node, i uint, box *entry[K, V]) {
	seam.RacyWrite((**entry[K, V])(n.slot(i, wordSize)), box)
}

// copySlot writes a free slot from another. A box is then in both.
func copySlot[K comparable, V any](to *node, i uint, from *node, j uint) {
	if unsafe.Sizeof(entry[K, V]{}) > maxInline {
		seam.RacyWrite((**entry[K, V])(to.slot(i, wordSize)), *(**entry[K, V])(from.slot(j, wordSize)))
		return
	}
	seam.RacyWrite((*entry[K, V])(to.slot(i, unsafe.Sizeof(entry[K, V]{}))), *(*entry[K, V])(from.slot(j, unsafe.Sizeof(entry[K, V]{}))))
}

// copyAllSlots copies a head's slots to a new head. Boxes are then in both.
func copyAllSlots[K comparable, V any](to, from *head) {
	if boxed[K, V]() {
		(*headOf[*entry[K, V]])(unsafe.Pointer(to)).slots = (*headOf[*entry[K, V]])(unsafe.Pointer(from)).slots
		return
	}
	(*headOf[entry[K, V]])(unsafe.Pointer(to)).slots = (*headOf[entry[K, V]])(unsafe.Pointer(from)).slots
}

// inlineSlots returns the slots of a node whose entries are not boxed, as an
// array A of the node's length.
func inlineSlots[A any](n *node) *A { return (*A)(n.slot(0, 0)) }

// clearSlot lets the collector have a slot whose tag has been withdrawn.
func clearSlot[K comparable, V any](n *node, i uint) {
	if unsafe.Sizeof(entry[K, V]{}) > maxInline {
		seam.RacyWrite((**entry[K, V])(n.slot(i, wordSize)), nil)
		return
	}
	seam.RacyWrite((*entry[K, V])(n.slot(i, unsafe.Sizeof(entry[K, V]{}))), entry[K, V]{})
}

func headSize[K comparable, V any]() uintptr {
	if unsafe.Sizeof(entry[K, V]{}) > maxInline {
		return unsafe.Sizeof(headOf[*entry[K, V]]{})
	}
	return unsafe.Sizeof(headOf[entry[K, V]]{})
}

// newHeads returns the first of count adjacent heads. Each needs init.
func newHeads[K comparable, V any](count int) *head {
	if boxed[K, V]() {
		return &make([]headOf[*entry[K, V]], count)[0].head
	}
	return &make([]headOf[entry[K, V]], count)[0].head
}

// plus returns the head i places after h, which must be from the same newHeads.
func (h *head) plus(i uint64, size uintptr) *head {
	return (*head)(unsafe.Add(unsafe.Pointer(h), uintptr(i)*size))
}

// of returns the slab of a bin, in a table that has more than one.
func (s slabs) of(index uint64) *seam.Pointer[head] {
	return (*seam.Pointer[head])(unsafe.Add(unsafe.Pointer(s.first), uintptr(index/seam.SlabBins)*wordSize))
}

// newSeedling returns the parts of a one-bin generation.
func newSeedling[K comparable, V any]() (*head, *seedling) {
	if boxed[K, V]() {
		s := new(seedlingOf[*entry[K, V]])
		return s.init(), &s.seedling
	}
	s := new(seedlingOf[entry[K, V]])
	return s.init(), &s.seedling
}

func newHead[K comparable, V any]() *head {
	if boxed[K, V]() {
		return new(headOf[*entry[K, V]]).init()
	}
	return new(headOf[entry[K, V]]).init()
}

func (h *head) init() *head {
	if seam.HeadSlots < 8 {
		h.publish(emptyTags(seam.HeadSlots))
	}
	return h
}

// newOverflow returns an empty overflow node that leads on to next.
func newOverflow[K comparable, V any](next *node) (n *node) {
	if boxed[K, V]() {
		n = &new(overflowOf[*entry[K, V]]).node
	} else {
		n = &new(overflowOf[entry[K, V]]).node
	}
	n.publish(emptyTags(seam.OverflowSlots))
	seam.InitPointer(&n.next, next)
	return n
}

func newTreeHead[K comparable, V any](tree *treebin.Tree[K, V]) *head {
	h := new(treeHead[K, V])
	h.publish(noSlots)
	h.setMeta(metaTree | allDetours)
	h.tree.Store(tree)
	return &h.head
}

// treeOf returns the root of a head for which isTree is true.
func treeOf[K comparable, V any](h *head) *seam.Pointer[treebin.Tree[K, V]] {
	return &(*treeHead[K, V])(unsafe.Pointer(h)).tree
}

func newReservation[K comparable](key K, hash uint64) *reservation {
	r := &reservationOf[K]{key: key}
	r.hash = hash
	r.publish(noSlots)
	return &r.reservation
}

// reservation casts a node that is not a head and whose tags are noSlots.
func (n *node) reservation() *reservation { return (*reservation)(unsafe.Pointer(n)) }

func reservedKey[K comparable](r *reservation) K { return (*reservationOf[K])(unsafe.Pointer(r)).key }

// isScalar reports whether a plain copy of V is at most one aligned load or
// store, which the Go memory model never tears.
func isScalar[V any]() bool {
	var value V
	if unsafe.Sizeof(value) > wordSize {
		return false
	}
	t := reflect.TypeFor[V]()
	for t.Size() > 0 {
		switch kind := t.Kind(); {
		case kind == reflect.Array && t.Len() == 1:
			t = t.Elem()
		case kind == reflect.Struct && t.NumField() == 1:
			t = t.Field(0).Type
		default:
			return kind != reflect.Array && kind != reflect.Struct && kind != reflect.Complex64
		}
	}
	return true
}

// warm asks for the cache lines of h's slots without waiting to learn which slot
// is wanted, so that a miss on the slot overlaps the one on the tags.
func (h *head) warm(entrySize uintptr) {
	if seam.CanWarm && entrySize >= 8 {
		seam.Warm(unsafe.Add(unsafe.Pointer(h), cacheLine))
	}
	if seam.CanWarm && entrySize >= 16 && entrySize <= maxInline {
		seam.Warm(unsafe.Add(unsafe.Pointer(h), 2*cacheLine))
	}
	if seam.CanWarm && entrySize >= 24 && entrySize <= maxInline {
		seam.Warm(unsafe.Add(unsafe.Pointer(h), 3*cacheLine))
	}
}

// isCleared reports whether slot i holds nothing that the collector would keep.
func isCleared[K comparable, V any](n *node, i uint) bool {
	e := entryAt[K, V](n, i)
	return e == nil || !boxed[K, V]() && reflect.ValueOf(e).Elem().IsZero()
}
