package engine

import (
	"math/bits"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// Random copies a random entry to out, and reports whether there was one.
//
// It draws a bin, and a place among as many as the fullest bin has, until it hits
// an entry. Each entry has one place, so all are equally likely. In a sparse table,
// once the draws have cost about as much as a scan, it draws from a scan.
func (m *Map) Random(out unsafe.Pointer) bool {
	t := m.root.Load()
	if t == nil {
		return false
	}
	gen := t.Shared.gen
	if entries := gen.count.sum(); entries > 0 {
		nans := gen.nanKeys.Load()
		drawNaN := nans != nil && below(uint64(entries)) < uint64(lenOf(nans))
		for draws, from := 0, t; from != nil && draws < from.Len()+8*int(from.Shared.Places()); draws, from = draws+1, m.root.Load() {
			if drawNaN {
				from = nans
			}
			if draw(from, out) {
				return true
			}
		}
	}
	drewFromScan.Hit()
	var seen uint64
	m.scan(t, func(entry unsafe.Pointer) {
		if seen++; below(seen) == 0 {
			t.Shared.Layout.Entries.Copy(out, entry)
		}
	})
	return seen > 0
}

// draw tries one place. During a resize it draws a bin of the larger table. A bin
// of the smaller is then drawn several times as often, and gets as many more places.
func draw(t *Table, out unsafe.Pointer) bool {
	bins, places, next := t.Len(), t.Shared.Places(), t
	if r := t.Resize(); r != nil {
		if next = r.Next(); next == nil {
			next = t
		}
		bins, places = max(bins, next.Len()), max(places, next.Shared.Places())
	}
	index := seam.Rand()
	h := t.Bin(index).Load()
	if t.Forwarded(h) != nil {
		t, h = next, next.Bin(index).Load()
	}
	// A ForwardingNode looks like a head with no entries.
	return h != nil && t.Shared.CopyAt(h, below(places*uint64(bins/t.Len())), out)
}

// below returns a random number less than n.
func below(n uint64) uint64 {
	product, _ := bits.Mul64(seam.Rand(), n)
	return product
}

// lenOf counts the entries of a table of one bin.
func lenOf(t *Table) int {
	if h := t.Bin(0).Load(); h != nil {
		return h.Len()
	}
	return 0
}
