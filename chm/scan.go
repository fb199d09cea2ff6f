package chm

import (
	"iter"
	"slices"

	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/seam"
)

// Range calls f for each entry, in no fixed order, until f returns false.
//
// It takes no lock, and f may call any method of the map. It is not a snapshot:
// it visits no key twice, and every key that is present throughout, with a value
// that the key had at some point during the call. A key that is added or deleted
// meanwhile, by f too, may or may not be visited.
func (m *Map[K, V]) Range(f func(key K, value V) bool) {
	demand(f != nil, "Range: the callback is nil")
	if t := m.root.Load(); t != nil {
		start := uint64(0)
		if t.Len() > 1 {
			start = seam.Rand()
		}
		_ = m.scan(t, start, t.Len(), f) && scanStrays(t, f)
	}
}

// All returns an iterator over the entries, with the guarantees of [Map.Range].
func (m *Map[K, V]) All() iter.Seq2[K, V] { return m.Range }

// Keys returns an iterator over the keys, with the guarantees of [Map.Range].
func (m *Map[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) { m.Range(func(key K, _ V) bool { return yield(key) }) }
}

// Values returns an iterator over the values, with the guarantees of [Map.Range].
func (m *Map[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) { m.Range(func(_ K, value V) bool { return yield(value) }) }
}

const (
	// batchLen holds the longest chain, with room to copy free slots past it.
	batchLen = seam.MaxChain + 2*seam.HeadSlots
	// runawayGrowth is the growth at which a traversal copies all that remains
	// before it yields more. A callback that stores several new keys for each
	// one that it sees would otherwise feed itself until memory ran out.
	runawayGrowth = 8
)

// scanner is the state of one traversal. It copies bins into a batch, and yields
// the batch with nothing held.
type scanner[K comparable, V any] struct {
	m       *Map[K, V]
	root    *table
	runaway bool
	backlog []entry[K, V]
	count   int
	batch   [batchLen]entry[K, V]
}

// scan yields the entries of count bins of t, from bin start on, and reports
// whether yield accepted them all.
func (m *Map[K, V]) scan(t *table, start uint64, count int, yield func(K, V) bool) bool {
	s := scanner[K, V]{m: m, root: t}
	for i := range uint64(count) {
		b := t.Bin(start + i)
		if h := b.Load(); h != nil && s.copyBin(b, h) != copiedWhole && !s.visit(t, t.Part(start+i), yield) {
			return false
		}
		// The first bin goes alone, for callers who want any one entry.
		if (s.count > batchLen-2*seam.HeadSlots || i == 0) && !s.flush(yield) {
			return false
		}
	}
	if !s.flush(yield) {
		return false
	}
	return yieldAll(s.backlog, yield)
}

func scanStrays[K comparable, V any](t *table, yield func(K, V) bool) bool {
	if h := t.Shared.gen.strays.Load(); h != nil {
		for e := range treeOf[K, V](h).Load().All {
			if !yield(e.Key, e.Value) {
				return false
			}
		}
	}
	return true
}

func yieldAll[K comparable, V any](entries []entry[K, V], yield func(K, V) bool) bool {
	for i := range entries {
		if !yield(entries[i].key, entries[i].value) {
			return false
		}
	}
	return true
}

func (s *scanner[K, V]) flush(yield func(K, V) bool) bool {
	entries := s.batch[:s.count]
	s.count = 0
	if s.runaway {
		s.backlog = append(s.backlog, entries...)
		return true
	}
	return yieldAll(entries, yield)
}

// copyResult says how an attempt to copy a bin ended.
type copyResult int

const (
	copiedWhole    copyResult = iota // the entries are in the batch
	copiedMidSplit                   // they are past its end, and need sifting
	notCopied
)

// copyBin copies the chain at h, and on copiedWhole adds it to the batch.
func (s *scanner[K, V]) copyBin(b *bin, h *head) copyResult {
	end, result := s.tryCopy(b, h)
	if result == copiedWhole {
		s.count = end
	}
	return result
}

// tryCopy copies the chain at h to the batch from s.count to end.
//
// With the version unchanged, the copy overlapped at most one step of one writer.
// Outside a split no such step puts a key in two nodes, or moves one between
// nodes, and within a node one tag word shows each key once.
func (s *scanner[K, V]) tryCopy(b *bin, h *head) (end int, result copyResult) {
	mark := h.lock.Load()
	flags := h.meta()
	if flags&(metaTree|metaMarker) != 0 {
		return 0, notCopied
	}
	end = s.count
	slots := uint(seam.HeadSlots)
	for n := &h.node; n != nil; n, slots = n.next.Load(), seam.OverflowSlots {
		seen := n.tags()
		if seen == noSlots {
			break
		}
		if end+int(slots) > batchLen {
			return 0, notCopied
		}
		used := seen.used()
		if boxed[K, V]() || seam.Scheduled {
			for ; used != 0; used, end = used.rest(), end+1 {
				s.batch[end].key, s.batch[end].value = copyEntry(entryAt[K, V](n, used.first()))
			}
		} else {
			// Free slots are copied too, and written over: that is cheaper than
			// a loop whose length cannot be predicted.
			for i := range slots {
				s.batch[end].key, s.batch[end].value = copyEntry(entryAt[K, V](n, i))
				end += int(used >> 7 & 1)
				used >>= 8
			}
		}
		if !h.intact(mark, n, seen) {
			return 0, notCopied
		}
	}
	switch {
	case !h.covers(b, mark):
		return 0, notCopied
	case flags&metaSplitting != 0:
		return end, copiedMidSplit
	}
	return end, copiedWhole
}

// visit reads part p from t on, in all the cases that scan's first try does not.
func (s *scanner[K, V]) visit(t *table, p forwarding.Part, yield func(K, V) bool) bool {
	if !s.flush(yield) {
		return false
	}
	b := t.Bin(p.Index)
	for tries := 0; ; tries++ {
		h := b.Load()
		switch {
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
		}
		if end, result := s.tryCopy(b, h); result != notCopied {
			s.count = end
			if result == copiedMidSplit || t.Shares(p) {
				s.count = len(s.sift(t, p, s.batch[:end]))
			}
			return true
		}
		if tries+1 >= seam.SnapshotTries && s.copyByTag(t, p, h) {
			return true
		}
	}
}

// visitTree reads a tree that was the bin's at some point since h was loaded.
func (s *scanner[K, V]) visitTree(h *head, p forwarding.Part, yield func(K, V) bool) bool {
	for e := range treeOf[K, V](h).Load().All {
		if s.count == batchLen && !s.flush(yield) {
			return false
		}
		if p.Holds(e.Rank.Hash) {
			s.batch[s.count] = entry[K, V]{e.Value, e.Key}
			s.count++
		}
	}
	return true
}

// sift keeps the entries that p holds, and of each key the first.
func (s *scanner[K, V]) sift(t *table, p forwarding.Part, entries []entry[K, V]) []entry[K, V] {
	siftedBin.Hit()
	kept := entries[:0]
	for _, e := range entries {
		repeated := slices.ContainsFunc(kept, func(k entry[K, V]) bool { return k.key == e.key })
		if !repeated && p.Holds(s.m.hash(t, e.key)) {
			kept = kept[:len(kept)+1]
			kept[len(kept)-1] = e
		}
	}
	return kept
}

// copyByTag fills the empty batch from a bin whose version will not hold still.
// It validates each tag of each node on its own, in a window as short as a Load's.
//
// A key that is present throughout keeps its tag and its node, even when it is
// overwritten, so it is copied. Only a split moves it, and one that had not begun
// at the first check below leaves the marker for the last. A key that is deleted
// and added again may be met twice, and is sifted out.
func (s *scanner[K, V]) copyByTag(t *table, p forwarding.Part, h *head) bool {
	if h.meta()&metaSplitting != 0 {
		return false
	}
	scannedByTag.Hit()
	end := 0
	for n := &h.node; n != nil; n = n.next.Load() {
		initial := n.tags()
		for pending := initial.used(); pending != 0; {
			tag := initial.at(pending.first())
			pending &^= initial.matching(tag)
			if end+seam.HeadSlots > batchLen {
				return false
			}
			end = s.copyTag(h, n, tag, end)
		}
	}
	if t.Bin(p.Index).Load() != h {
		return false
	}
	s.count = len(s.sift(t, p, s.batch[:end]))
	return true
}

// copyTag copies n's entries that have tag to the batch at start.
func (s *scanner[K, V]) copyTag(h *head, n *node, tag uint64, start int) (end int) {
	for {
		mark := h.lock.Load()
		seen := n.tags()
		end = start
		for match := seen.matching(tag); match != 0; match, end = match.rest(), end+1 {
			s.batch[end].key, s.batch[end].value = copyEntry(entryAt[K, V](n, match.first()))
		}
		if h.intact(mark, n, seen) {
			return end
		}
	}
}
