package typed

import (
	"iter"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/internal/escape"
)

// All is Map.All. The compiler inlines its result into a range loop, and the
// loop's body into that.
func All[K, V any](m *engine.Map) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if engine.Root(m) == nil {
			return
		}
		var buffer unsafe.Pointer
		if unsafe.Sizeof(Entry[K, V]{}) <= engine.MaxBuffered {
			buffer = escape.Hide(unsafe.Pointer(new([bin.BatchLen]Entry[K, V])))
		}
		var s engine.Scanner
		for s.StartAnywhere(m, buffer); s.Next(); {
			window := s.Window
			for _, i := range s.Order[:s.Count] {
				if e := EntryAt[K, V](window, i); !yield(e.Key, e.Value) {
					return
				}
			}
		}
	}
}

// EntryAt returns an entry in a Scanner's window.
func EntryAt[K, V any](window unsafe.Pointer, i uint8) *Entry[K, V] {
	return (*Entry[K, V])(unsafe.Add(window, uintptr(i)*unsafe.Sizeof(Entry[K, V]{})))
}

// Drive lets Range inline: the compiler charges less for a call of a parameter.
func Drive[K, V any](seq iter.Seq2[K, V], yield func(K, V) bool) { seq(yield) }

// Keys is Map.Keys.
func Keys[K, V any](m *engine.Map) iter.Seq[K] {
	return func(yield func(K) bool) { Drive(All[K, V](m), func(key K, _ V) bool { return yield(key) }) }
}

// Values is Map.Values.
func Values[K, V any](m *engine.Map) iter.Seq[V] {
	return func(yield func(V) bool) { Drive(All[K, V](m), func(_ K, value V) bool { return yield(value) }) }
}

// Insert is Map.Insert.
func Insert[K, V any](m *engine.Map, seq iter.Seq2[K, V]) {
	Require(seq != nil, "Insert: the sequence is nil")
	seq(func(key K, value V) bool {
		Store(m, key, value)
		return true
	})
}
