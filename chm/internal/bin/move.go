package bin

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
)

// MaxWays is the most bins that one is split into.
const MaxWays = 4

// builder fills the free slots of a head, if it has one, and then overflow nodes
// that nobody sees yet.
type builder struct {
	layout   *Layout
	head     *Head
	overflow *Node
}

func (b *builder) freeSlot() (*Node, uint) {
	if b.head != nil {
		if room := b.head.tags().room(b.layout.Spare); room != 0 {
			return &b.head.Node, room.first()
		}
	}
	if b.overflow == nil || b.overflow.tags().room(b.layout.Spare) == 0 {
		b.overflow = b.layout.newOverflow(b.overflow)
	}
	return b.overflow, b.overflow.tags().free().first()
}

// add adds a copy of entry.
func (b *builder) add(tag uint64, entry unsafe.Pointer) {
	n, slot := b.freeSlot()
	b.layout.fill(n, slot, entry)
	n.publish(n.tags().with(slot, tag))
}

// addSlots adds some slots of from. A box is then in both nodes.
func (b *builder) addSlots(from *Node, slots Slots) {
	for l, seen := b.layout, from.tags(); slots != 0; slots = slots.rest() {
		n, slot := b.freeSlot()
		l.Slots.Copy(l.slot(n, slot), l.slot(from, slots.first()))
		n.publish(n.tags().with(slot, seen.at(slots.first())))
	}
}

// addTree adds the entries of t, as a tree if there are enough. The builder must
// have no overflow yet.
func (b *builder) addTree(t *tree) {
	if t != nil && t.Len()+b.head.tags().used().len() >= limits.MinTree {
		b.overflow = newTreeNode(t)
		return
	}
	for it := range t.All {
		b.add(TagOf(it.hash), it.entry)
	}
}

// finish links the overflow to the head, which is to be a bin of s.
func (b *builder) finish(s *Scheme) {
	if b.overflow != b.head.next.Load() {
		s.noteOverflow(b.overflow.len())
		b.head.next.Store(b.overflow)
	}
}

// routes has a byte for each slot of a node: the way that its entry goes.
type routes = Tags

// split is one bin on its way to a larger table.
type split struct {
	layout    *Layout
	shift     uint
	lastWay   uint64
	overflow  *Node
	head      routes
	overflows [limits.MaxChain / (limits.OverflowSlots - 1)]routes
}

func (p *split) route(s *Scheme, n *Node) (r routes) {
	for slots := n.tags().used(); slots != 0; slots = slots.rest() {
		hash := s.Hash(p.layout.Key(p.layout.entry(n, slots.first())))
		r = r.with(slots.first(), hash>>p.shift&p.lastWay)
	}
	return r
}

// addOverflow gives b the entries of the old overflow that go its way, and asks
// for a head if there are any.
func (p *split) addOverflow(b *builder, way uint64, head func()) {
	for i, n := 0, p.overflow; n != nil; i, n = i+1, n.next.Load() {
		if !IsTree(n.tags()) {
			if slots := n.tags().used() & p.overflows[i].matching(way); slots != 0 {
				head()
				b.addSlots(n, slots)
			}
		} else if t := n.root().Load().Filter(func(it item) bool { return it.hash>>p.shift&p.lastWay == way }); t != nil {
			splitTree.Hit()
			head()
			b.addTree(t)
		}
	}
}

// Split moves the locked bin b to a table that is ways times as large, puts the
// ForwardingNode in b, and unlocks. The head stays where it is, which saves copying
// and allocating: the caller has made it the bin of way 0. For each other way that
// gets an entry, place gives an unused head, which it has made that way's bin.
//
// All targets are filled before b is forwarded, or a reader that followed would
// miss a live key. Entries leave the head only after that, so a reader that came
// by b notices in covers. One that came by the new bin wants only the keys that stay.
//
// The new heads stay locked to the end. They share entries with the old head, and
// a write would make the two differ, or recycle a box that its readers still trust.
func (c *Cursor) Split(b *Pointer, forwardingNode *Head, next *Scheme, ways uint64, place func(way uint64) *Head) {
	h, l := c.Head, c.Scheme.Layout
	p := split{layout: l, shift: c.Scheme.Level.hashBits() & 63, lastWay: ways - 1, overflow: h.next.Load()}
	c.Guard(func() { // nothing has changed yet, should the user's hash panic
		p.head = p.route(c.Scheme, &h.Node)
		for i, n := 0, p.overflow; n != nil; i, n = i+1, n.next.Load() {
			p.overflows[i] = p.route(c.Scheme, n)
		}
	})

	used := h.tags().used()
	var targets [MaxWays]*Head
	for way := uint64(1); way < ways; way++ {
		target := builder{layout: l}
		head := func() {
			if target.head == nil {
				target.head = place(way)
				target.head.lock.InitLocked()
			}
		}
		if slots := used & p.head.matching(way); slots != 0 {
			head()
			target.addSlots(&h.Node, slots)
		}
		if p.overflow != nil {
			p.addOverflow(&target, way, head)
		}
		if targets[way] = target.head; target.overflow != nil {
			target.finish(next)
		}
	}
	b.Store(forwardingNode)
	l.withdraw(&h.Node, used&^p.head.matching(0))

	if p.overflow != nil {
		// Pull the overflow's keys into the slots just freed.
		compactedOverflow.Hit()
		h.advance()
		staying := builder{layout: l, head: h}
		p.addOverflow(&staying, 0, func() {})
		// A reader may have passed the head before its key arrived there.
		h.advance()
		staying.finish(next)
	}
	h.unlockAt(next.Level)
	for _, target := range targets {
		if target != nil {
			target.unlockAt(next.Level)
		}
	}
}

// Merge moves two locked bins to one of a table of half the size, puts the
// ForwardingNode in both, and unlocks. If they have any entries, place gives an
// unused head, which it has made the target bin. The old heads are retired, so
// that the larger table's memory can be freed.
//
// The target is reachable from the first ForwardingNode on, while readers still
// use the second source. They agree, as the target stays locked to the end; and a
// traversal that follows the first keeps only its own part.
func Merge(sources *[2]Cursor, bins [2]*Pointer, forwardingNode *Head, next *Scheme, place func() *Head) {
	small, large := &sources[0], &sources[1]
	if small.Head.Len() > large.Head.Len() {
		small, large = large, small
	}
	target := builder{layout: next.Layout}
	entries := small.Head.Len() + large.Head.Len()
	if entries > limits.MaxChain {
		mergedIntoTree.Hit()
		small.Guard(func() {
			large.Guard(func() {
				target.overflow = newTreeNode(next.withAll(next.withAll(nil, large.Head.next.Load()), &small.Head.Node))
			})
		})
	}
	if entries > 0 {
		target.head = place()
		target.head.lock.InitLocked()
		if target.overflow != nil {
			target.addSlots(&large.Head.Node, large.Head.tags().used())
		} else {
			target.layout.each(&large.Head.Node, target.add)
			target.layout.each(&small.Head.Node, target.add)
		}
		target.finish(next)
	}
	for i, b := range bins {
		b.Store(forwardingNode)
		sources[i].retire()
	}
	if entries > 0 {
		target.head.unlockAt(next.Level)
	}
}

// retire empties and unlocks a head that its bin no longer points to. It may share
// an allocation with live heads, and must not keep entries alive.
func (c *Cursor) retire() {
	h := c.Head
	c.Scheme.Layout.withdraw(&h.Node, h.tags().used())
	if h.next.Load() != nil {
		h.next.Store(nil)
	}
	h.lock.UnlockAs(0)
}
