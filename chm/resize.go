package chm

import (
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// sampled reports whether this write should sum the stripes of the count. That
// reads every writer's line, so only about 64 do in as many writes as there are
// bins. A table too small for that to be timely is caught when a chain grows.
func (c *cursor) sampled(stripes int) bool {
	bins := c.table.Len()
	period := uint64(max(8*stripes, bins/64))
	return (c.mark.Version()+c.hash>>32)&(period-1) == 0 || c.crowded && bins < 64*stripes || testmode.Tiny
}

// spread follows a collision between writers. A small table then grows whatever
// its load, or a few busy keys would share one or two locks for good.
func (m *Map[K, V]) spread(t *table) {
	if t.Len() < seam.MinSharedBins && (m.config == nil || m.config.minBins == 0) {
		t.Shared.gen.contended.Store(true)
		m.resize()
	}
}

func (m *Map[K, V]) resizing() bool {
	t := m.root.Load()
	return t != nil && t.Resize() != nil
}

// resize begins a resize of the root table if one is due, and helps with one
// stride. It reports whether it moved anything.
//
// Only the root is resized, and a table becomes the root when its predecessor
// is empty, so no bin is moved before it has been filled.
func (m *Map[K, V]) resize() (progressed bool) {
	for {
		t := m.root.Load()
		if t == nil {
			return progressed
		}
		r := t.Resize()
		if r == nil {
			if r = m.beginResize(t); r == nil {
				return progressed
			}
		}
		mv := mover[K, V]{m: m, from: t, to: r.Next()}
		moved, finished := 0, false
		if mv.to != nil {
			moved, finished = mv.help(r)
		}
		if !finished {
			if moved == 0 && !r.Deferred() && t.Shared.gen.load() > capacity(t)+capacity(t)/2 {
				// The helper with the last stride has lost its processor, and
				// chains are growing. Let it run.
				yieldedToMover.Hit()
				seam.Yield()
			}
			return progressed || moved > 0
		}
		dropSlabs(t)
		// The swap fails only if a Clear has ended this generation.
		if !m.root.CompareAndSwap(t, mv.to) {
			clearedMidResize.Hit()
			return progressed
		}
		if mv.growing() {
			grew.Hit()
			m.grows.Add(1)
		} else {
			shrank.Hit()
			m.shrinks.Add(1)
		}
		// Writes during the move may have made the next one due.
		progressed = true
	}
}

// settle follows one call that may have lowered the load by enough for many
// strides, and many halvings.
func (m *Map[K, V]) settle() {
	for m.resize() {
		if t := m.root.Load(); t == nil || !isSparse(t, t.Shared.gen.load()) {
			return
		}
	}
}

func (g *generation) load() int { return g.count.sum() + int(g.crowd.Load()) }

// beginResize returns nil if no resize of t is due, or another writer began it.
func (m *Map[K, V]) beginResize(t *table) *resize {
	switch load := t.Shared.gen.load(); {
	case load > capacity(t) && t.Len() < maxBins, t.Len() < seam.MinSharedBins && t.Shared.gen.contended.Load():
		return t.Grow(successor[K, V](t, 2*t.Len(), t.Len()), seam.SlabBins)
	case isSparse(t, load) && m.mayShrink(t):
		return t.Shrink(successor[K, V](t, t.Len()/2, 0), seam.SlabBins)
	}
	return nil
}

// successor returns the traits of the table after t, which keeps the heads of
// that many bins.
func successor[K comparable, V any](t *table, bins, kept int) traits {
	next := t.Shared
	next.factor, next.slabs = factorFor[K, V](bins, next.spare), newSlabs(bins, next.slabs, kept)
	return next
}

// mayShrink spares small tables: halving one frees little, and a map that is
// filled and emptied over and over would pay for it every time.
func (m *Map[K, V]) mayShrink(t *table) bool {
	return t.Len() > max(m.minBins(), seam.MinSharedBins) && (m.config == nil || !m.config.growOnly)
}
