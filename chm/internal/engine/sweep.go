package engine

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// sweeper walks the parts of a table as a Scanner does, but locks each bin.
type sweeper struct {
	bin.Sweep
	c       Cursor
	span    Span
	visited int // bins
}

// Sweep calls visit for each entry, under its bin's lock, and applies the result,
// until visit asks to stop. For Update, visit has set *updated. Sweep returns how
// many entries it removed.
func (m *Map) Sweep(updated unsafe.Pointer, visit bin.Visit) (removed int) {
	if t := m.root.Load(); t != nil {
		s := sweeper{Sweep: bin.Sweep{Updated: updated}, c: Cursor{m: m}}
		s.sweepWithLoads(t, visit)
		m.settle(s.visited)
		removed = s.Removed
	}
	return removed
}

// Pop removes some entry, and copies it to out.
func (m *Map) Pop(out unsafe.Pointer) (ok bool) {
	if t := m.root.Load(); t != nil {
		s, entries := sweeper{c: Cursor{m: m}}, t.Shared.Layout.Entries
		s.walk(t, func(entry unsafe.Pointer) (bin.Op, bool) {
			entries.Copy(out, entry)
			ok = true
			return bin.Remove, true
		})
		m.Resize()
	}
	return ok
}

// randomStarts is how many bins a sweep tries at random for an entry to begin with.
const randomStarts = 4

// walk sweeps every bin of t's generation.
//
// Sweeps that each take one entry and stop must not each cross the bins that
// earlier ones emptied, or draining a map would take quadratic time. A random start
// keeps goroutines apart, and evicts evenly. Where that finds nothing the table is
// sparse, and the sweep goes on from where the last such sweep stopped.
func (s *sweeper) walk(t *Table, visit bin.Visit) {
	gen := t.Shared.gen
	start, resumed := uint64(gen.resumeAt.Load()), true
	for try := 0; try < randomStarts && resumed; try++ {
		index := seam.Rand() & t.Mask()
		if h := t.Bin(index).Load(); h != nil && bin.TagsOf(&h.Node) != 0 {
			start, resumed = index, false
		}
	}
	s.span.cover(s.c.m, t, start)

	sweepBin := func(t *Table, p forwarding.Part, h *bin.Head) forwarding.Outcome {
		if h.IsBare(t.Shared.Level) {
			return forwarding.Visited
		}
		s.c.aim(t)
		if lock := h.Lock(); !lock.TryLockAt(lock.Load()) {
			s.c.await(h)
		}
		if !s.c.Adopt(t.Bin(p.Index), h) {
			return forwarding.Changed
		}
		if !t.Shares(p) {
			p = forwarding.Part{}
		}
		if s.lockedBin(p, visit); s.Stopped {
			return forwarding.Stopped
		}
		return forwarding.Visited
	}
	if gen.nanKeys.Load().Traverse(forwarding.Part{}, nil, sweepBin); s.Stopped {
		return
	}
	for t := s.span.current(); t != nil && s.span.Bins() > 0 && !s.Stopped; t = s.span.current() {
		s.visited++
		p := s.span.take()
		s.c.aim(t)
		// The first case is the second, for a bin that is in its place and unlocked.
		if h := t.Bin(p.Index).Load(); h != nil && t.Mask() == p.Mask && bin.TagsOf(&h.Node) != 0 && s.c.TryLock(h) {
			s.lockedBin(forwarding.Part{}, visit)
		} else {
			t.Traverse(p, s.span.current, sweepBin)
		}
	}
	if s.Stopped && resumed {
		resumedSweep.Hit()
		gen.resumeAt.Store(uint32(s.span.index - 1))
	}
}

// lockedBin sweeps the entries of the cursor's bin that p holds, and unlocks it.
func (s *sweeper) lockedBin(p forwarding.Part, visit bin.Visit) {
	before := s.Removed
	defer func() {
		if s.c.EndSweep(); s.Removed > before {
			s.span.gen.count.add(before - s.Removed)
		}
	}()
	s.c.Sweep(&s.Sweep, p, visit)
}
