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
	b.layout.add(n, slot, tag, entry)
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
func (b builder) finish(s *Scheme) {
	if b.overflow != b.head.next.Load() {
		s.noteOverflow(b.overflow.len())
		b.head.next.Store(b.overflow)
	}
}

// routes has a byte for each slot of a node: the way that its entry goes.
type routes = Tags

// split is one bin on its way to a larger table.
type split struct {
	shift, lastWay uint64
	overflow       *Node
	// routes has the head's, and then those of the overflow's nodes.
	routes [1 + limits.MaxChain/(limits.OverflowSlots-1)]routes
}

// plan hashes the keys of h's chain.
func (p *split) plan(s *Scheme, h *Head) {
	l := s.Layout
	for i, n := 0, &h.Node; n != nil; i, n = i+1, n.next.Load() {
		var r routes
		for slots := n.tags().used(); slots != 0; slots = slots.rest() {
			r = r.with(slots.first(), p.way(s.Hash(l.Key(l.entry(n, slots.first())))))
		}
		p.routes[i] = r
	}
}

func (p *split) way(hash uint64) uint64 { return hash >> (p.shift & 63) & p.lastWay }

// overflowGoes reports whether any entry of the old overflow goes that way.
func (p *split) overflowGoes(way uint64) bool {
	for i, n := 1, p.overflow; n != nil; i, n = i+1, n.next.Load() {
		if n.tags().used()&p.routes[i].matching(way) != 0 || n.tags().isTree() {
			return true
		}
	}
	return false
}

// addOverflow gives h the entries of the old overflow that go its way, and returns
// the overflow that h then needs.
func (p *split) addOverflow(l *Layout, h *Head, way uint64) builder {
	b := builder{layout: l, head: h}
	for i, n := 1, p.overflow; n != nil; i, n = i+1, n.next.Load() {
		if b.addSlots(n, n.tags().used()&p.routes[i].matching(way)); n.tags().isTree() {
			splitTree.Hit()
			b.addTree(n.root().Load().Filter(func(it item) bool { return p.way(it.hash) == way }))
		}
	}
	return b
}

// Split moves the locked bin b to a table that is ways times as large, puts the
// ForwardingNode in b, and unlocks. The head stays where it is, which saves copying
// and allocating: the caller has made it the bin of way 0. For each other way that
// needs one, place gives an unused head, which it has made that way's bin.
//
// All targets are filled before b is forwarded, or a reader that followed would
// miss a live key. Entries leave the head only after that, so a reader that came
// by b notices in covers. One that came by the new bin wants only the keys that stay.
//
// The new heads stay locked to the end. They share boxes with the old head, and an
// overwrite would recycle one that its readers still trust.
func (c *Cursor) Split(b *Pointer, forwardingNode *Head, next *Scheme, ways uint64, place func(way uint64) *Head) {
	h, l := c.Head, c.Scheme.Layout
	p := split{shift: uint64(c.Scheme.Level.hashBits()), lastWay: ways - 1, overflow: h.next.Load()}
	c.Guard(func() { p.plan(c.Scheme, h) }) // nothing has changed yet, should a user's hash panic

	seen := h.tags()
	var targets [MaxWays]*Head
	for way := uint64(1); way < ways; way++ {
		slots := seen.used() & p.routes[0].matching(way)
		// An empty half stays nil. After a fourfold split so many bins would that
		// misses would keep mispredicting.
		if slots == 0 && ways == 2 && !p.overflowGoes(way) {
			continue
		}
		target := place(way)
		targets[way] = target
		target.lock.InitLocked()
		l.Slots.CopySlots(l.slot(&target.Node, 0), l.slot(&h.Node, 0), slots)
		target.publish(seen.without(seen.used() &^ slots))
		if p.overflow != nil {
			p.addOverflow(l, target, way).finish(next)
		}
	}
	b.Store(forwardingNode)
	l.withdraw(&h.Node, seen.used()&^p.routes[0].matching(0))

	if p.overflow != nil {
		// Pull the overflow's keys into the slots just freed.
		compactedOverflow.Hit()
		h.advance()
		staying := p.addOverflow(l, h, 0)
		// A reader may have passed the head before its key arrived there.
		h.advance()
		staying.finish(next)
	}
	h.lock.Unlock(h.labelAt(next.Level))
	for _, target := range targets {
		if target != nil {
			target.lock.Unlock(target.labelAt(next.Level))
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
		target.head.lock.Unlock(target.head.labelAt(next.Level))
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
	h.lock.Unlock(h.lock.Relabelling(0))
}
