package engine

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// runawayGrowth is the growth at which a traversal copies all that remains before
// it shows more. A callback that stores several new keys for each one that it
// sees would otherwise feed itself until memory ran out.
const runawayGrowth = 8

// MaxBuffered is the largest entry for which a Scanner is worth giving a buffer.
const MaxBuffered = 2048

// Span is some of the bins that a map had at one time. It holds no table, so a
// traversal that pauses keeps none alive.
type Span struct {
	m           *Map
	gen         *generation // nil if the span is empty
	layout      *bin.Layout
	mask        uint64
	index, stop uint64 // the bins that are left; they wrap around
	nanKeys     bool   // whether those are left too
}

// Span returns all of m.
func (m *Map) Span() Span { return m.spanOf(m.root.Load()) }

func (m *Map) spanOf(t *Table) (s Span) {
	if t != nil {
		s.cover(m, t, 0)
	}
	return s
}

// cover sets s to all of t, from the bin of start on.
func (s *Span) cover(m *Map, t *Table, start uint64) {
	s.m, s.gen, s.layout, s.mask, s.nanKeys = m, t.Shared.gen, t.Shared.Layout, t.Mask(), true
	s.index = start & s.mask
	s.stop = s.index + s.mask + 1
}

// Bins returns how many bins s has.
func (s *Span) Bins() int { return int(s.stop - s.index) }

// Slice returns count bins of s, from that one on.
func (s Span) Slice(from, count int) Span {
	s.index += uint64(from)
	s.stop, s.nanKeys = s.index+uint64(count), s.nanKeys && from == 0
	return s
}

// NewBuffer returns a buffer for a Scanner, or nil if it would be mostly unused.
func (s Span) NewBuffer() unsafe.Pointer {
	if s.layout.EntrySize > MaxBuffered || s.mask == 0 {
		return nil
	}
	return s.layout.Entries.Allocate(bin.Entries, bin.BatchLen)
}

// current returns the root table, or nil once a Clear has ended the generation.
// No entry has then been present throughout, so a traversal is done.
func (s *Span) current() *Table {
	if s.gen != nil {
		if t := s.m.root.Load(); t != nil && t.Shared.gen == s.gen {
			return t
		}
	}
	return nil
}

// take removes the next bin from s, and returns its part.
func (s *Span) take() forwarding.Part {
	s.index++
	return forwarding.Part{Index: (s.index - 1) & s.mask, Mask: s.mask}
}

// Scanner is the state of one lock-free traversal. It copies bins into its batch,
// and the caller reads them there with nothing held:
//
//	for s.Start(span, buffer); s.Next(); { ... }
type Scanner struct {
	bin.Batch
	span Span
	// shuffle has the random bits that choose the first entry, until that is done.
	shuffle uint64
}

// Start prepares a new Scanner for spans of one generation, and aims it at the
// first. buffer is bin.BatchLen entries, or nil.
func (s *Scanner) Start(span Span, buffer unsafe.Pointer) {
	s.Init(span.layout, buffer)
	s.Resume(span)
}

// Resume aims s at another span, once Next has reported false.
func (s *Scanner) Resume(span Span) { s.span = span }

// StartAnywhere is Start for all of m. Any entry may come first, so that no program
// comes to rely on an order, and evicting the first does not skew the table.
func (s *Scanner) StartAnywhere(m *Map, buffer unsafe.Pointer) {
	if t := m.root.Load(); t != nil {
		random := seam.Rand()
		s.span.cover(m, t, random)
		s.Init(t.Shared.Layout, buffer)
		s.shuffle = random >> 32
	}
}

// Next shows more entries, and reports false at the end.
func (s *Scanner) Next() bool {
	if !s.Show() && !s.copyMore() {
		return false
	}
	if s.shuffle != 0 {
		first := s.shuffle * uint64(s.Count) >> 32
		s.Order[0], s.Order[first], s.shuffle = s.Order[first], s.Order[0], 0
	}
	return true
}

func (s *Scanner) copyMore() bool {
	span := &s.span
	for span.Bins() > 0 {
		t := span.current()
		if t == nil {
			return false
		}
		if t.Mask() == span.mask {
			if span.index = s.CopyChains(t.Shared.Level, t.Bins(), span.index, span.stop); s.Count > 0 {
				return true
			}
		}
		runaway := uint64(t.Len())/runawayGrowth > span.mask
		if runaway {
			scannedRunaway.Hit()
		}
		for more := true; more && span.Bins() > 0; more = runaway || span.layout.Boxed && s.HasRoom() {
			t.Traverse(span.take(), span.current, s.copyBin)
		}
		if s.Show() {
			return true
		}
	}
	if span.nanKeys && span.gen.nanKeys.Load() != nil {
		span.nanKeys = false
		span.gen.nanKeys.Load().Traverse(forwarding.Part{}, nil, s.copyBin)
	}
	return s.Show()
}

func (s *Scanner) copyBin(t *Table, p forwarding.Part, h *bin.Head) forwarding.Outcome {
	if !s.CopyBin(&t.Shared.Scheme, t.Bin(p.Index), h, p, t.Shares(p)) {
		return forwarding.Changed
	}
	return forwarding.Visited
}

// scan calls visit for each entry of t's generation.
func (m *Map) scan(t *Table, visit func(entry unsafe.Pointer)) {
	var s Scanner
	span := m.spanOf(t)
	for s.Start(span, span.NewBuffer()); s.Next(); {
		for i := range s.Count {
			visit(s.Entry(i))
		}
	}
}
