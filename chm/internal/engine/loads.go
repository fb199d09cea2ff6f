package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/loads"
)

// This file is what writes do about running loads. Loads themselves are in loader.go.

// Policy says what a write does about a running load of its key.
type Policy uint8

// The policies.
const (
	Ignore Policy = iota // the key is simply absent
	Detach               // the map will not keep the load's value
	Await                // the write needs the value, and waits for it
)

// loadEntries is a Layout, as package loads needs it.
type loadEntries bin.Layout

func (e *loadEntries) New() unsafe.Pointer        { return e.Entries.Allocate(bin.Entries, 1) }
func (e *loadEntries) Clear(entry unsafe.Pointer) { (*bin.Layout)(e).Erase(entry) }

func (e *loadEntries) HasKey(entry, key unsafe.Pointer) bool {
	return e.Keys.Equal((*bin.Layout)(e).Key(entry), key)
}

func (e *loadEntries) FormatKey(entry unsafe.Pointer) string {
	return e.Keys.Format((*bin.Layout)(e).Key(entry))
}

func (g *generation) ensureLoads() *loads.Table {
	if g.loads.Load() == nil {
		g.loads.CompareAndSwap(nil, new(loads.Table))
	}
	return g.loads.Load()
}

// currentLoads returns the loads of the root's generation, or nil.
func (m *Map) currentLoads() *loads.Table {
	if t := m.root.Load(); t != nil {
		return t.Shared.gen.loads.Load()
	}
	return nil
}

// isIdle reports whether a key with that hash, whose bin is locked, can be treated
// as absent with no more ado. See awaitLoad for the look at the root.
func (m *Map) isIdle(table *loads.Table, hash uint64) bool {
	return table.Idle(hash) && m.currentLoads() == table
}

// findLoad returns the load of key, whose bin is locked, or nil.
func (c *Cursor) findLoad(table *loads.Table, key unsafe.Pointer) (l *loads.Load) {
	if table != nil && !table.Idle(c.Hash) {
		c.Guard(func() { l = table.Find(c.Hash, key) })
	}
	return l
}

// mayBeLoading reports, without a lock, whether a key with c.Hash may be loading.
func (c *Cursor) mayBeLoading() bool { return c.table.Shared.gen.loads.Load().Busy(c.Hash) }

// meetLoad follows a Lock that found key absent, in a generation that has had
// loads. It returns with the key's bin locked, but may have locked it anew.
func (c *Cursor) meetLoad(key unsafe.Pointer, policy Policy) {
	if policy == Await {
		c.awaitLoad(key)
	} else if l := c.findLoad(c.table.Shared.gen.loads.Load(), key); l != nil {
		l.Detach()
	}
}

// awaitLoad returns once key is present, or is absent and not loading.
func (c *Cursor) awaitLoad(key unsafe.Pointer) {
	var turn loads.Turn
	defer turn.Abandon()
	for table := c.table.Shared.gen.loads.Load(); table != nil && c.Entry == nil; table = c.table.Shared.gen.loads.Load() {
		l := c.findLoad(table, key)
		queued := l != nil && turn.Await(l)
		// A load that a Clear has overtaken takes effect just before it, yet leaves
		// no value. So nothing that tells absent from present may follow it in that
		// generation. Looking at the root last also covers a Clear that has looked
		// for waiting writers too early to see this one.
		current := c.m.currentLoads() == table
		if current && !queued {
			return
		}
		c.Unlock()
		types := c.Scheme.Layout.Entries
		if *c = (Cursor{m: c.m}); queued { // a sleeper keeps no table alive
			turn.SleepIf(current)
		}
		c.m.Lock(c, types, key, Ignore)
		turn.Pass()
	}
}

// successorForWriters precedes a Clear of old, which may be nil. If writers wait for
// its loads, it returns an empty table in which they have turns, and the writers to
// wake once that is the root.
func successorForWriters(old *Table, bins int) (t *Table, writers loads.Woken) {
	if old == nil || old.Shared.gen.loads.Load() == nil {
		return nil, writers
	}
	next, writers := old.Shared.gen.loads.Load().Successor()
	if next != nil {
		t = newGeneration(old.Shared.Layout, bins, old.Shared.Seed)
		t.Shared.gen.loads.Store(next)
	}
	return t, writers
}

// detachLoads follows the Clear that ended g.
func (g *generation) detachLoads() {
	if table := g.loads.Load(); table != nil {
		table.Retire()
	}
}

// sweepWithLoads is Sweep. It leaves the keys that are loading until the end, even
// if their values arrive sooner, so that it visits each of them once.
func (s *sweeper) sweepWithLoads(t *Table, visit bin.Visit) {
	var running []*loads.Load
	if table := t.Shared.gen.loads.Load(); table != nil {
		running = table.Running()
	}
	if len(running) == 0 {
		s.walk(t, visit)
		return
	}
	layout, seed, gen := t.Shared.Layout, t.Shared.Seed, t.Shared.gen
	// No search finds a NaN key, nor tells one from another, so they all go last.
	nanIsLoading := slices.ContainsFunc(running, func(l *loads.Load) bool { return isNaN(layout, layout.Key(l.Entry)) })
	byHash := func(l *loads.Load, hash uint64) int { return cmp.Compare(l.Hash(), hash) }
	slices.SortFunc(running, func(a, b *loads.Load) int { return byHash(a, b.Hash()) })
	s.walk(t, func(entry unsafe.Pointer) (bin.Op, bool) {
		key := layout.Key(entry)
		if nanIsLoading && isNaN(layout, key) {
			return bin.Keep, false
		}
		hash := layout.Keys.Hash(key, seed)
		for i, _ := slices.BinarySearchFunc(running, hash, byHash); i < len(running) && running[i].Hash() == hash; i++ {
			if layout.Keys.Equal(layout.Key(running[i].Entry), key) {
				return bin.Keep, false
			}
		}
		return visit(entry)
	})
	for i := 0; i < len(running) && !s.Stopped; i++ {
		s.visitLoaded(running[i], layout, visit)
	}
	if t = s.c.m.root.Load(); nanIsLoading && !s.Stopped && t != nil && t.Shared.gen == gen {
		s.walk(t, func(entry unsafe.Pointer) (bin.Op, bool) {
			if !isNaN(layout, layout.Key(entry)) {
				return bin.Keep, false
			}
			return visit(entry)
		})
	}
}

// visitLoaded waits for l, unless that would close a cycle, and visits its key.
func (s *sweeper) visitLoaded(l *loads.Load, layout *bin.Layout, visit bin.Visit) {
	m := s.c.m
	var turn loads.Turn
	if turn.AwaitIfSafe(l) {
		turn.SleepIf(m.currentLoads() == l.Table())
	}
	if m.currentLoads() != l.Table() {
		return
	}
	var c Cursor
	if m.Lock(&c, layout.Entries, layout.Key(l.Entry), Ignore); c.Entry == nil {
		c.Release()
		return
	}
	defer c.Abandon()
	c.Enter()
	var op bin.Op
	op, s.Stopped = visit(c.Entry)
	if c.EndCompute(op, s.Updated); op == bin.Remove {
		s.Removed++
	}
}
