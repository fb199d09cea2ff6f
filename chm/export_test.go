package chm

import "github.com/concurrent/concurrent/internal/seam"

// CheckInvariants checks a Map or HashedMap that nobody is writing.
func CheckInvariants(m interface{ verify() error }) error { return m.verify() }

// CountHeads counts the heads of the bins that have homes, by where they are.
func CountHeads[K comparable, V any](m *Map[K, V]) (atHome, away int) {
	eachHead(m.root.Load(), func(t *table, index uint64, h *head) {
		switch {
		case index < seam.SlabBins:
		case h == homeOf[K, V](t, index):
			atHome++
		default:
			away++
		}
	})
	return atHome, away
}
