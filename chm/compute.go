package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
	"github.com/concurrent/concurrent/internal/escape"
)

// Op is what a callback of [Map.Compute] or [Map.ComputeAll] wants done.
type Op int

const (
	// Keep leaves the key as it is, present or absent.
	Keep Op = iota
	// Update stores the value that the callback returned.
	Update
	// Remove deletes the key if it is present.
	Remove
)

// Compute calls f once with the value for key, if any, and applies its result in
// the same atomic step. It returns what the map holds for key afterwards.
//
// f runs under the lock of the key's bin, which holds up writers of a few other
// keys and the end of any resize, so it should be short; see [Map.LoadOrCompute]
// for slow work. It may read the map but should not write to it: a write that
// would deadlock, because it needs the same lock or closes a cycle of callbacks,
// panics. If f panics, calls Goexit or returns an unknown Op, the map is unchanged.
func (m *Map[K, V]) Compute(key K, f func(old V, loaded bool) (V, Op)) (value V, present bool) {
	return typed.Compute(&m.core, key, f, false)
}

// Merge stores value if key is absent, and otherwise f(old, value), in one atomic
// step. It returns what it stored. f runs as the callback of [Map.Compute] does.
func (m *Map[K, V]) Merge(key K, value V, f func(old, value V) V) V {
	return typed.Merge[K, V, Op](&m.core, key, value, f)
}

// Number is any integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// Add atomically adds delta to the value for key, which counts as zero if it is
// absent, and returns the sum.
func Add[K comparable, N Number](m *Map[K, N], key K, delta N) N {
	e := typed.Entry[K, N]{Value: delta, Key: key}
	escape.Contents(&e)
	t, hash, at := typed.Locate[K, N](&m.core, key)
	if at.Node != nil && bin.TryLock(at) {
		e.Value += (*typed.Entry[K, N])(at.Entry(t.Shared.Layout)).Value
		if at.ReplaceAndUnlock(t.Shared.Layout, escape.Hide(unsafe.Pointer(&e))); t.Resize() != nil {
			m.core.Resize()
		}
		return e.Value
	}
	var c engine.Cursor
	if m.core.LockAt(&c, t, hash, at, escape.Hide(unsafe.Pointer(&e.Key)), engine.Await, typed.Types[K, N](nil)); c.Entry != nil {
		e.Value += (*typed.Entry[K, N])(c.Entry).Value
	}
	c.Put(escape.Hide(unsafe.Pointer(&e)))
	return e.Value
}
