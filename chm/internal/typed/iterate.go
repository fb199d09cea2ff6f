package typed

import (
	"iter"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/escape"
)

// All is Map.All. The compiler inlines its result into a range loop, and the
// loop's body into that.
func All[K, V any](m *engine.Map) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		entries[K, V](m)(func(e *Entry[K, V]) bool { return yield(e.Key, e.Value) })
	}
}

// entries yields private copies by pointer, so that Keys need not copy a huge value again.
func entries[K, V any](m *engine.Map) func(yield func(*Entry[K, V]) bool) {
	return func(yield func(*Entry[K, V]) bool) {
		var buffer unsafe.Pointer
		if unsafe.Sizeof(Entry[K, V]{}) <= engine.MaxBuffered {
			var entries [bin.BatchLen / 8]limits.Eight[Entry[K, V]]
			buffer = escape.Hide(unsafe.Pointer(&entries))
		}
		var s engine.Scanner
		for s.StartAnywhere(m, buffer); s.Next(); {
			window := s.Window
			for _, i := range s.Order[:s.Count] {
				if !yield((*Entry[K, V])(unsafe.Add(window, uintptr(i)*unsafe.Sizeof(Entry[K, V]{})))) {
					return
				}
			}
		}
	}
}

// Drive lets Range inline: the compiler charges less for a call of a parameter.
func Drive[K, V any](seq iter.Seq2[K, V], yield func(K, V) bool) { seq(yield) }

// Halves is Map.Keys or Map.Values, whichever has the yield that is not nil. It
// does not inline, or each would be compiled with several copies of the loop.
//
//go:noinline
func Halves[K, V any](m *engine.Map, yieldKey func(K) bool, yieldValue func(V) bool) {
	entries[K, V](m)(func(e *Entry[K, V]) bool {
		if yieldKey != nil {
			return yieldKey(e.Key)
		}
		return yieldValue(e.Value)
	})
}

// Insert is Map.Insert.
//
//go:noinline
func Insert[K, V any](m *engine.Map, seq iter.Seq2[K, V]) {
	Require(seq != nil, "Insert: the sequence is nil")
	seq(func(key K, value V) bool {
		Store(m, key, value)
		return true
	})
}
