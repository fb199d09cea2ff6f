package engine

import (
	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

type resize = forwarding.Resize[bin.Head, Shared]

// count follows a write that has added delta entries to a bin of t and unlocked
// it, and resizes if need be. mark is the bin's from before the write, and
// lengthened says whether it needed another node.
func (m *Map) count(t *Table, delta int, hash uint64, mark binlock.Mark, lengthened bool) {
	count := &t.Shared.gen.count
	var due bool
	if total, ok := count.addAlone(delta); ok {
		due = total > t.Shared.capacity || delta < 0 && isSparse(t, total) && m.mayShrink(t)
	} else {
		// Summing the stripes reads every writer's line, so only about 64 writes do
		// in as many as there are bins. A table too small for that to be timely is
		// caught when a chain grows.
		stripes := count.addStriped(delta)
		period := uint64(max(8*stripes, t.Len()/64))
		due = (mark.Version()+hash>>32)&(period-1) == 0 || lengthened && t.Len() < 64*stripes || testmode.Tiny
	}
	if due || m.resizing() {
		m.Resize()
	}
}

// spread follows a collision between writers. After a few, a small table grows
// whatever its load, or a few busy keys would share one or two locks for good.
func (m *Map) spread(t *Table) {
	if t.Len() < limits.MinSharedBins && (m.config == nil || m.config.minBins == 0) {
		if t.Shared.gen.collisions.Add(1) >= limits.SpreadCollisions {
			m.Resize()
		}
	}
}

func (m *Map) resizing() bool {
	t := m.root.Load()
	return t != nil && t.Resize() != nil
}

// Resize begins a resize of the root table if one is due, and helps with one
// stride. It reports whether it moved anything.
//
// Only the root is resized, and a table becomes the root when its predecessor
// is empty, so no bin is moved before it has been filled.
//
// A callback that keeps its bin for long holds a resize up, and the table may be
// far too small by then. The write that finds it so does not stop at one stride,
// since no more writes may come, and reads would stay slow for good.
func (m *Map) Resize() (progressed bool) {
	for catchingUp := false; ; {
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
		next, moved, finished := r.Next(), 0, false
		if next != nil {
			mv := mover{from: t, to: next, forwardingNode: r.Head(), retrying: r.Deferred()}
			moved, finished = r.Help(mv.move)
		}
		progressed = progressed || moved > 0
		entries := t.Shared.gen.count.sum()
		if catchingUp = catchingUp || entries/2 > t.Shared.capacity; finished {
			// Writes during the move may have made the next one due.
			m.finishResize(t, next)
			continue
		}
		if catchingUp && moved > 0 {
			caughtUp.Hit()
			continue
		}
		if moved == 0 && !r.Deferred() && entries > t.Shared.capacity+t.Shared.capacity/2 {
			// The helper with the last stride has lost its processor, and
			// chains are growing. Let it run.
			yieldedToMover.Hit()
			seam.Yield()
		}
		return progressed
	}
}

// beginResize returns nil if no resize of t is due, or another writer began it.
func (m *Map) beginResize(t *Table) *resize {
	s, bins := &t.Shared, t.Len()
	switch entries := s.gen.count.sum(); {
	case entries > s.capacity && bins < maxBins, bins < limits.MinSharedBins && s.gen.collisions.Load() >= limits.SpreadCollisions:
		if bins *= 2; bins < leapBins && !testmode.Tiny || entries/2 > s.capacity && bins < maxBins {
			grewFourfold.Hit()
			bins *= bin.MaxWays / 2
		}
	case isSparse(t, entries) && m.mayShrink(t):
		bins /= 2
	default:
		return nil
	}
	return t.Begin(bins, limits.SlabBins, func() *Table {
		next := newTable(s.Layout, bins, s.Seed, s.gen)
		if bins > t.Len() {
			inheritSlabs(next, t)
		}
		return next
	})
}

// finishResize makes next the root, and only then cuts the old table's link to it:
// whoever finds the link cut starts again from the root, and must get further.
func (m *Map) finishResize(t, next *Table) {
	switch {
	case !m.root.CompareAndSwap(t, next):
		clearedMidResize.Hit()
	case next.Len() > t.Len():
		grew.Hit()
		m.grows.Add(uint32(next.Len() / t.Len() / 2))
	default:
		shrank.Hit()
		m.shrinks.Add(1)
	}
	t.Resize().End()
}

// settle follows one call that may have removed enough for many strides, and many
// halvings. It helps with about as many strides as the call has visited bins.
func (m *Map) settle(strides int) {
	for ; m.Resize() && strides > 1; strides-- {
		if t := m.root.Load(); t == nil || !isSparse(t, t.Shared.gen.count.sum()) {
			return
		}
	}
}

// mayShrink spares small tables: halving one frees little, and a map that is
// filled and emptied over and over would pay for it every time.
func (m *Map) mayShrink(t *Table) bool {
	return t.Len() > max(m.minBins(), limits.MinSharedBins) && (m.config == nil || !m.config.growOnly)
}
