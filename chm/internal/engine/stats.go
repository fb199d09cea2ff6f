package engine

import (
	"errors"
	"fmt"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/forwarding"
)

// Stats has the fields of chm.Stats.
type Stats struct {
	Len, Bins, TreeBins, LongestBin, Grows, Shrinks int
	Resizing                                        bool
}

// Stats walks the whole table, without locking it.
func (m *Map) Stats() Stats {
	s := Stats{Grows: int(m.grows.Load()), Shrinks: int(m.shrinks.Load())}
	t := m.root.Load()
	if t == nil {
		return s
	}
	s.Len, s.Bins, s.Resizing = t.Shared.gen.count.sum(), t.Len(), t.Resize() != nil
	m.eachHead(t, func(_ *Table, _ uint64, h *bin.Head) {
		if h.HasTree() {
			s.TreeBins++
		}
		s.LongestBin = max(s.LongestBin, h.Len())
	})
	return s
}

// eachHead visits the head of every live bin, with its table and index.
func (m *Map) eachHead(root *Table, visit func(t *Table, index uint64, h *bin.Head)) {
	for span := m.spanOf(root); span.Bins() > 0; {
		root.Traverse(span.take(), span.current, func(t *Table, p forwarding.Part, h *bin.Head) forwarding.Outcome {
			if p.Index <= t.Mask() { // the first of a shared bin's parts
				visit(t, p.Index, h)
			}
			return forwarding.Visited
		})
	}
}

// Check checks the invariants of a map that nobody is writing.
func (m *Map) Check() error {
	root := m.root.Load()
	if root == nil {
		return nil
	}
	var errs []error
	entries := 0
	m.eachHead(root, func(t *Table, index uint64, h *bin.Head) {
		entries += h.Len()
		errs = append(errs, t.Shared.Check(h, index))
		if home := homeOf(t, index); home != nil && h != home {
			errs = append(errs, fmt.Errorf("chm: the head of bin %d of %d is not at home", index, t.Len()))
		}
	})
	for index := uint64(limits.SlabBins); root.Resize() == nil && index < uint64(root.Len()); index++ {
		if Slab(root, index) == nil {
			errs = append(errs, fmt.Errorf("chm: bin %d of %d has no home", index, root.Len()))
		}
	}
	gen := root.Shared.gen
	if nans := gen.nanKeys.Load(); nans != nil {
		entries += lenOf(nans)
	}
	if count := gen.count.sum(); count != entries {
		errs = append(errs, fmt.Errorf("chm: the count is %d, but the bins hold %d entries", count, entries))
	}
	return errors.Join(errs...)
}
