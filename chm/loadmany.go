package chm

import (
	"fmt"
	"unsafe"

	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// loadBatch is about twice the cache misses that a core keeps in flight.
const loadBatch = 32

// LoadMany looks up each of keys. It sets values[i] to the value for keys[i], or
// to the zero value, and found[i] to whether there was one; found may be nil. It
// returns the number found.
//
// On a large map it is faster than a loop of [Map.Load], because it overlaps the
// cache misses. Each look-up is atomic, but the batch is not. LoadMany panics,
// before doing anything, if values or a non-nil found is shorter than keys.
func (m *Map[K, V]) LoadMany(keys []K, values []V, found []bool) (hits int) {
	if len(values) < len(keys) || found != nil && len(found) < len(keys) {
		panic(fmt.Sprintf("chm: LoadMany: a result slice is shorter than keys: %d keys, %d values, %d found",
			len(keys), len(values), len(found)))
	}
	t := m.root.Load()
	batched := t != nil && (t.AtLeast(minColdHeads) || testmode.Tiny)
	var hashes [loadBatch]uint64
	for i := range keys {
		var ok bool
		if batched {
			if i%loadBatch == 0 {
				m.prefetch(t, keys[i:min(i+loadBatch, len(keys))], &hashes)
			}
			values[i], ok = m.inlineProbe()(t, hashes[i%loadBatch], &keys[i], nil, toRead)
		} else {
			values[i], ok = m.inlineFind()(&keys[i], nil, toRead)
		}
		if found != nil {
			found[i] = ok
		}
		if ok {
			hits++
		}
	}
	return hits
}

// prefetch hashes keys and touches what searching for them will read, a level at
// a time. No load in a pass depends on another, so their misses overlap.
func (m *Map[K, V]) prefetch(t *table, keys []K, hashes *[loadBatch]uint64) {
	for i := range keys {
		hashes[i] = keyhash.Inline[K]()(&t.Shared.hasher, &keys[i])
	}
	if seam.Scheduled {
		return
	}
	var heads [loadBatch]*head
	for i := range keys {
		if heads[i] = t.Bin(hashes[i]).Load(); heads[i] == nil {
			heads[i] = marker
		}
	}
	for _, h := range heads[:len(keys)] {
		if h.meta()&(metaTree|metaMarker) == 0 {
			h.warm(unsafe.Sizeof(entry[K, V]{}))
		}
	}
	for i, h := range heads[:len(keys)] {
		if h.meta()&detourOf(tagOf(hashes[i])) != 0 {
			if next := h.next.Load(); next != nil {
				next.tags()
			}
		}
	}
}

// LoadBytes is m.Load(string(key)), with no allocation at any length.
func LoadBytes[V any](m *Map[string, V], key []byte) (V, bool) {
	// Load keeps no reference to its key.
	return m.Load(unsafe.String(unsafe.SliceData(key), len(key)))
}
