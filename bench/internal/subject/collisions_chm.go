//go:build bench_collisions

package subject

import (
	"cmp"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/chm"
)

type table = *chm.HashedMap[K, V]

// newTable gives all keys one hash. Struct keys get a Compare; the others need none.
func newTable() table {
	compare, _ := any(byFields).(func(a, b K) int)
	return chm.NewHashed[K, V](chm.Hasher[K]{Hash: func(K, uint64) uint64 { return 0 }, Compare: compare})
}

func byFields(a, b input.ObjectKey) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Namespace, b.Namespace))
}
