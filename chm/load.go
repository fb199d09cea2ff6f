package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/typed"
)

// Load returns the value for key, and whether there is one. It takes no lock
// and writes no shared memory.
func (m *Map[K, V]) Load(key K) (value V, ok bool) {
	return typed.Inline(func() (V, bool) { return typed.Load[K, V](&m.core, key) })
}

// LoadMany looks up each of keys. It sets values[i] to the value for keys[i], or
// to the zero value, and found[i] to whether there was one; found may be nil. It
// returns the number found.
//
// On a large map it is faster than a loop of [Map.Load], because it overlaps the
// cache misses. Each look-up is atomic, but the batch is not. LoadMany panics,
// before doing anything, if values or a non-nil found is shorter than keys.
func (m *Map[K, V]) LoadMany(keys []K, values []V, found []bool) (hits int) {
	return typed.LoadMany(&m.core, keys, values, found)
}

// LoadBytes is m.Load(string(key)), with no allocation at any length.
func LoadBytes[V any](m *Map[string, V], key []byte) (V, bool) {
	// Load keeps no reference to its key.
	return m.Load(unsafe.String(unsafe.SliceData(key), len(key)))
}
