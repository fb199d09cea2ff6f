package chm

import "github.com/concurrent/concurrent/forwarding"

// ComputeAll calls f for each entry and applies its result, until f asks to stop.
// The result of that last call is applied too.
//
// Each key is read and changed in one atomic step, and f runs as the callback of
// [Map.Compute] does. The keys visited are those that [Map.Range] would visit.
func (m *Map[K, V]) ComputeAll(f func(key K, value V) (updated V, op Op, stop bool)) {
	demand(f != nil, "ComputeAll: the callback is nil")
	t := m.root.Load()
	if t == nil {
		return
	}
	s := sweeper[K, V]{m: m, f: f}
	s.sweep(t)
	m.settle()
}

// DeleteFunc removes the entries for which del returns true, and returns how many
// it removed. It is atomic for each key, as [Map.ComputeAll] is.
func (m *Map[K, V]) DeleteFunc(del func(K, V) bool) (removed int) {
	demand(del != nil, "DeleteFunc: the callback is nil")
	m.ComputeAll(func(key K, value V) (V, Op, bool) {
		if del(key, value) {
			removed++
			return value, Remove, false
		}
		return value, Keep, false
	})
	return removed
}

// UpdateAll replaces each value with f's result. It is atomic for each key, as
// [Map.ComputeAll] is.
func (m *Map[K, V]) UpdateAll(f func(K, V) V) {
	demand(f != nil, "UpdateAll: the callback is nil")
	m.ComputeAll(func(key K, value V) (V, Op, bool) { return f(key, value), Update, false })
}

// sweeper walks the parts of a table as a scanner does, but locks each bin.
type sweeper[K comparable, V any] struct {
	m       *Map[K, V]
	f       func(K, V) (V, Op, bool)
	c       cursor
	removed int // from the locked bin
	stopped bool
}

func (s *sweeper[K, V]) sweep(t *table) {
	gen := t.Shared.gen
	count := func() {
		if s.removed > 0 {
			gen.count.add(-s.removed)
			s.removed = 0
		}
	}
	defer count()
	defer s.c.abandon()
	for i := uint64(0); i < uint64(t.Len()) && s.visit(t, t.Part(i)); i++ {
		count()
	}
	if h := gen.strays.Load(); h != nil && !s.stopped {
		_, _ = h.lockIn(forever, &gen.strays)
		s.c.head = h
		s.sweepTree(everyHash)
		h.lock.UnlockAdvance()
	}
}

func (s *sweeper[K, V]) visit(t *table, p forwarding.Part) bool {
	b := t.Bin(p.Index)
	for {
		h := b.Load()
		switch h {
		case nil:
			return true
		case marker:
			sweptPastMarker.Hit()
			return t.Follow(p, s.visit)
		}
		if locked, _ := h.lockIn(forever, b); !locked {
			continue
		}
		c := &s.c
		c.table, c.hash, c.head = t, p.Index, h
		if h.isTree() {
			s.sweepTree(p)
			s.m.untreeifyIfSmall(c)
		} else {
			s.sweepChain(p)
		}
		s.m.checkBin(c)
		c.head.lock.UnlockAdvance()
		return !s.stopped
	}
}

func (s *sweeper[K, V]) sweepChain(p forwarding.Part) {
	c := &s.c
	shared := c.table.Shares(p)
	c.enter()
	for n := &c.head.node; n != nil; n = n.next.Load() {
		// An overwrite moves its entry to a slot that was free or has been
		// visited, so this set meets each key once.
		for used := n.tags().used(); used != 0 && !s.stopped; used = used.rest() {
			c.node, c.slot = n, used.first()
			e := entryAt[K, V](n, c.slot)
			if shared && !p.Holds(hashIn(c.table, e.key)) {
				continue
			}
			var value V
			var op Op
			value, op, s.stopped = s.f(e.key, e.value)
			switch {
			case op == Keep:
			case op == Remove:
				withdraw[K, V](n, only(c.slot))
				s.removed++
			case op != Update:
				op.refuse()
			case inPlace[V](c.table):
				overwriteInPlace(n, &e.value, value)
			default:
				// The spare may be a slot that this sweep has just freed.
				c.head.advance()
				s.m.replace(c, e.key, value)
			}
		}
	}
	c.leave()
	if s.removed > 0 && c.head.next.Load() != nil {
		c.head.tidy()
	}
}

func (s *sweeper[K, V]) sweepTree(p forwarding.Part) {
	root := treeOf[K, V](s.c.head)
	s.c.enter()
	for e := range root.Load().All {
		if !p.Holds(e.Rank.Hash) {
			continue
		}
		value, op, stop := s.f(e.Key, e.Value)
		op.check()
		switch op {
		case Update:
			root.Store(root.Load().Replace(e, e.Key, value))
		case Remove:
			root.Store(root.Load().Delete(e))
			s.removed++
		}
		if s.stopped = stop; stop {
			break
		}
	}
	s.c.leave()
}
