package chm

import "github.com/concurrent/concurrent/forwarding"

// Stats describes a map's table. Beside writers it is an estimate.
type Stats struct {
	Len        int  // entries
	Bins       int  // bins in the table; during a resize, in the one being emptied
	TreeBins   int  // bins whose keys collide enough to be kept in a tree
	LongestBin int  // entries in the fullest bin
	Grows      int  // doublings finished since the map was made
	Shrinks    int  // halvings finished since the map was made
	Resizing   bool // whether a resize awaits help from further writes
}

// Stats walks the whole table, without locking it.
func (m *Map[K, V]) Stats() Stats {
	s := Stats{Grows: int(m.grows.Load()), Shrinks: int(m.shrinks.Load())}
	t := m.root.Load()
	if t == nil {
		return s
	}
	s.Len, s.Bins, s.Resizing = t.Shared.gen.count.sum(), t.Len(), t.Resize() != nil
	eachHead(t, func(_ *table, _ uint64, h *head) {
		if h.isTree() {
			s.TreeBins++
		}
		s.LongestBin = max(s.LongestBin, binLen[K, V](h))
	})
	return s
}

// eachHead visits the head of every live bin, with its table and index.
func eachHead(root *table, visit func(t *table, index uint64, h *head)) {
	var walk func(*table, forwarding.Part) bool
	walk = func(t *table, p forwarding.Part) bool {
		switch h := t.Bin(p.Index).Load(); {
		case h == marker:
			t.Follow(p, walk)
		case h != nil && p.Index < uint64(t.Len()): // the first of a shared bin's parts
			visit(t, p.Index, h)
		}
		return true
	}
	for i := range uint64(root.Len()) {
		walk(root, root.Part(i))
	}
}
