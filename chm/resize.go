package chm

import (
	"math"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// maxBins keeps every count of entries within an int.
const maxBins = 1 << (min(8*wordSize, 44) - 6)

// shrinkRatio is how far below its limit a table falls before it halves. It is
// then a quarter full, far from both thresholds.
const shrinkRatio = 8

// capacity returns how many entries a table holds before it doubles.
//
// A free slot costs as much as a full one, so wider slots are packed tighter:
// each load below is about the lowest at which an entry takes no more memory,
// averaged over a doubling, than one allocated on its own and indexed.
func capacity[K comparable, V any](bins int, spare bool) int {
	if seam.Tiny {
		return 2 * bins
	}
	halves := 15
	switch size := unsafe.Sizeof(entry[K, V]{}); {
	case size <= 16:
		halves = 13
	case size > maxInline:
	case size > 24:
		halves = 19
	case spare:
		halves = 17
	}
	return int(min(uint64(bins)*uint64(halves)/2, math.MaxInt))
}

// binsFor returns the size of the smallest table that holds that many entries.
func binsFor[K comparable, V any](entries int, spare bool) int {
	bins := 1
	for bins < maxBins && capacity[K, V](bins, spare) < entries {
		bins *= 2
	}
	return bins
}

// counted follows a write that added delta entries, and resizes if need be.
func (m *Map[K, V]) counted(c *cursor, delta int) {
	t := c.table
	total, stripes := t.Shared.gen.count.add(delta)
	var due bool
	if stripes == 0 {
		limit := capacity[K, V](t.Len(), t.Shared.spare)
		due = total > limit || delta < 0 && total < limit/shrinkRatio
	} else {
		// Summing reads every writer's line, so only a sample of writes does:
		// about 64 in as many writes as there are bins. A table too small for
		// that to be timely is caught when a chain grows.
		period := uint64(max(8*stripes, t.Len()/64))
		due = (c.mark.Version()+c.hash>>32)&(period-1) == 0 || c.crowded && t.Len() < 64*stripes || seam.Tiny
	}
	if due {
		m.resize()
	} else {
		m.helpIfResizing()
	}
}

func (m *Map[K, V]) helpIfResizing() {
	if t := m.root.Load(); t != nil && t.Resize() != nil {
		m.resize()
	}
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
			if moved == 0 && t.Shared.gen.load() > 3*capacity[K, V](t.Len(), t.Shared.spare)/2 {
				// The helper with the last stride has lost its processor, and
				// chains are growing. Let it run.
				yieldedToMover.Hit()
				seam.Yield()
			}
			return progressed || moved > 0
		}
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

func (g *generation) load() int { return g.count.sum() + int(g.crowd.Load()) }

// beginResize returns nil if no resize of t is due, or another writer began it.
func (m *Map[K, V]) beginResize(t *table) *resize {
	load, limit := t.Shared.gen.load(), capacity[K, V](t.Len(), t.Shared.spare)
	stride := max(1, int(seam.StrideBytes/headSize[K, V]()))
	switch {
	case load > limit && t.Len() < maxBins:
		return t.Grow(marker, stride)
	case load < max(limit/shrinkRatio, 1) && m.mayShrink(t):
		return t.Shrink(marker, stride)
	}
	return nil
}

// mayShrink spares small tables: halving one frees little, and a map that is
// filled and emptied over and over would pay for it every time.
func (m *Map[K, V]) mayShrink(t *table) bool {
	return t.Len() > max(m.minBins(), seam.MinShrunkBins) && (m.config == nil || !m.config.growOnly)
}
