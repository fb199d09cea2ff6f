package typed

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/internal/escape"
)

// Require panics with a message that names the misuse.
func Require[B bool](ok B, message string) {
	if !ok {
		panic("chm: " + message)
	}
}

// Compute is Map.Compute. With keepRemoved, it returns a value that f removed.
func Compute[K, V any, Op ~int](m *engine.Map, key K, f func(V, bool) (V, Op), keepRemoved bool) (value V, present bool) {
	Require(f != nil, "Compute: the callback is nil")
	var c engine.Cursor
	e := Entry[K, V]{Key: key}
	escape.Contents(&e)
	defer c.Abandon()
	t, hash, at := Locate[K, V](m, key)
	m.BeginCompute(&c, t, hash, at, escape.Hide(unsafe.Pointer(&e.Key)), Types[K, V](nil))
	if present = c.Entry != nil; present {
		value = (*Entry[K, V])(c.Entry).Value
	}
	var op Op
	e.Value, op = f(value, present)
	c.EndCompute(bin.Op(op), escape.Hide(unsafe.Pointer(&e)))
	switch {
	case bin.Op(op) == bin.Update:
		return e.Value, true
	case bin.Op(op) == bin.Keep:
		return value, present
	case keepRemoved:
		return value, false
	}
	var none V
	return none, false
}

// Merge is Map.Merge.
//
//go:noinline
func Merge[K, V any, Op ~int](m *engine.Map, key K, value V, f func(old, value V) V) V {
	Require(f != nil, "Merge: the callback is nil")
	merged, _ := Compute(m, key, func(old V, loaded bool) (V, Op) {
		if loaded {
			return f(old, value), Op(bin.Update)
		}
		return value, Op(bin.Update)
	}, false)
	return merged
}

// ComputeAll is Map.ComputeAll, and returns how many entries it removed. One
// function serves the three kinds of callback, of which one is not nil.
func ComputeAll[K, V any, Op ~int](m *engine.Map, f func(K, V) (V, Op, bool), del func(K, V) bool, update func(K, V) V) (removed int) {
	Require(f != nil || del != nil || update != nil, "the callback is nil")
	var updated Entry[K, V]
	escape.Contents(&updated)
	return m.Sweep(escape.Hide(unsafe.Pointer(&updated)), func(entry unsafe.Pointer) (_ bin.Op, stop bool) {
		e, op := (*Entry[K, V])(entry), Op(bin.Update)
		switch {
		case f != nil:
			updated.Value, op, stop = f(e.Key, e.Value)
		case update != nil:
			updated.Value = update(e.Key, e.Value)
		case del(e.Key, e.Value):
			return bin.Remove, false
		default:
			return bin.Keep, false
		}
		updated.Key = e.Key
		return bin.Op(op), stop
	})
}
