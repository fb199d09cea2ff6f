package chm

import "github.com/concurrent/concurrent/chm/internal/typed"

// ComputeAll calls f for each entry and applies its result, until f asks to stop.
// The result of that last call is applied too.
//
// Each key is read and changed in one atomic step, and f runs as the callback of
// [Map.Compute] does. The keys visited are those that [Map.Range] would visit.
func (m *Map[K, V]) ComputeAll(f func(key K, value V) (updated V, op Op, stop bool)) {
	typed.ComputeAll(&m.core, f, nil, nil)
}

// DeleteFunc removes the entries for which del returns true, and returns how many
// it removed. It is atomic for each key, as [Map.ComputeAll] is.
func (m *Map[K, V]) DeleteFunc(del func(K, V) bool) (removed int) {
	return typed.ComputeAll[K, V, Op](&m.core, nil, del, nil)
}

// UpdateAll replaces each value with f's result. It is atomic for each key, as
// [Map.ComputeAll] is.
func (m *Map[K, V]) UpdateAll(f func(K, V) V) { typed.ComputeAll[K, V, Op](&m.core, nil, nil, f) }
