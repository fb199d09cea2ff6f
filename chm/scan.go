package chm

import (
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// runawayGrowth is the growth at which a traversal copies all that remains before
// it yields more. A callback that stores several new keys for each one that it
// sees would otherwise feed itself until memory ran out.
const runawayGrowth = 8

// scanner is the state of one lock-free traversal. It copies bins into its batch,
// and entries are yielded from there with nothing held. It is used as
//
//	for s.start(...); s.next(yield) && s.each(yield); {}
type scanner[K comparable, V any] struct {
	m           *Map[K, V]
	root        *table
	index, stop uint64 // the bins of root that are left; they wrap around
	strays      bool   // whether the strays are left
	runaway     bool
	backlog     []batch[K, V] // what has been copied since runaway was set
	batch[K, V]
}

// start aims s at count bins of t from index on, and at the strays if asked.
func (s *scanner[K, V]) start(m *Map[K, V], t *table, index uint64, count int, strays bool) {
	s.m, s.root, s.index, s.stop, s.strays, s.runaway = m, t, index, index+uint64(count), strays, false
}

// startAnywhere aims s at all of m, from a random bin on, so that no program
// comes to rely on an order.
func (s *scanner[K, V]) startAnywhere(m *Map[K, V]) {
	if t := m.root.Load(); t != nil {
		var index uint64
		if t.Len() > 1 {
			index = seam.Rand()
		}
		s.start(m, t, index, t.Len(), true)
	}
}

// next refills the batch, and reports false at the end. Entries that do not come
// from a plain chain it yields itself, and reports false if yield does.
func (s *scanner[K, V]) next(yield func(K, V) bool) bool {
	s.reset()
	for s.index != s.stop {
		if !s.runaway {
			if s.index = s.copyBins(s.root, s.index, s.stop, metaSplitting); s.count > 0 {
				return true
			}
			if s.index == s.stop {
				break
			}
		}
		s.index++
		if !s.visit(s.root, s.root.Part(s.index-1), yield) {
			return false
		}
	}
	if s.strays {
		s.strays = false
		if h := s.root.Shared.gen.strays.Load(); h != nil && !s.visitTree(h, everyHash, yield) {
			return false
		}
	}
	if len(s.backlog) == 0 {
		return false
	}
	s.batch, s.backlog = s.backlog[0], s.backlog[1:]
	return true
}

// flush empties the batch.
func (s *scanner[K, V]) flush(yield func(K, V) bool) bool {
	if s.runaway {
		for _, i := range s.order[:s.count] {
			if len(s.backlog) == 0 || s.backlog[len(s.backlog)-1].end == batchLen {
				s.backlog = append(s.backlog, batch[K, V]{})
			}
			s.backlog[len(s.backlog)-1].add(s.entries[i].key, s.entries[i].value)
		}
	} else if !s.each(yield) {
		return false
	}
	s.reset()
	return true
}

// visit yields part p, from t on, whatever state its bin is in.
func (s *scanner[K, V]) visit(t *table, p forwarding.Part, yield func(K, V) bool) bool {
	b := t.Bin(p.Index)
	copied := func(refuse meta) bool { return s.copyBins(t, p.Index, p.Index+1, refuse) != p.Index }
	for tries := 1; ; tries++ {
		s.reset()
		switch h := b.Load(); {
		case h == nil:
			return true
		case h == marker:
			scannedPastMarker.Hit()
			if !s.runaway && t.Next().Len()/runawayGrowth >= s.root.Len() {
				scannedRunaway.Hit()
				s.runaway = true
			}
			return t.Follow(p, func(t *table, p forwarding.Part) bool { return s.visit(t, p, yield) })
		case h.isTree():
			return s.visitTree(h, p, yield)
		case !t.Shares(p) && copied(metaSplitting):
			return s.flush(yield)
		case copied(0), tries >= seam.SnapshotTries && s.copyByTag(b, h):
			s.sift(func(key K) bool { return p.Holds(hashIn(t, key)) })
			return s.flush(yield)
		}
	}
}

// visitTree yields a tree that was the bin's at some point since h was loaded.
func (s *scanner[K, V]) visitTree(h *head, p forwarding.Part, yield func(K, V) bool) bool {
	s.reset()
	for e := range treeOf[K, V](h).Load().All {
		if p.Holds(e.Rank.Hash) {
			s.add(e.Key, e.Value)
		}
		if s.end == batchLen && !s.flush(yield) {
			return false
		}
	}
	return s.flush(yield)
}
