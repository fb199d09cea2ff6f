package chm

import (
	"iter"

	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
	"github.com/concurrent/concurrent/internal/escape"
)

// HashedMap is a map whose keys are hashed, and perhaps compared, by a user's
// [Hasher]. So they need not be comparable. Make one with [NewHashed].
//
// It has every method of [Map], with the same guarantees. Its keys always escape
// to the heap, since the Hasher may keep them. What a stored key refers to must never
// change, even after the key is deleted: a reader may still be comparing it.
type HashedMap[K, V any] struct {
	_    [0]*Hasher[K] // so that it converts to no other kind of map
	_    [0]*V
	core engine.Map
}

// NewHashed returns an empty map that uses h. It panics if h.Hash is nil, or if
// h.Equal is nil and K is not comparable.
func NewHashed[K, V any](h Hasher[K], opts ...Option) *HashedMap[K, V] {
	m := new(HashedMap[K, V])
	configure(&m.core, typed.Types[K, V](nil), h.keys(), opts)
	return m
}

// Clone is [Map.Clone]. The copy has the same Hasher.
func (m *HashedMap[K, V]) Clone() *HashedMap[K, V] {
	clone := new(HashedMap[K, V])
	m.core.CloneInto(&clone.core)
	return clone
}

// Load is [Map.Load].
func (m *HashedMap[K, V]) Load(key K) (value V, ok bool) {
	escape.Contents(&key)
	return typed.Load[K, V](&m.core, key)
}

// Store is [Map.Store].
func (m *HashedMap[K, V]) Store(key K, value V) { typed.Store(&m.core, key, value) }

// Swap is [Map.Swap].
func (m *HashedMap[K, V]) Swap(key K, value V) (previous V, loaded bool) {
	return typed.Swap(&m.core, key, value, previous)
}

// LoadOrStore is [Map.LoadOrStore].
func (m *HashedMap[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	if actual, loaded = m.Load(key); loaded {
		return actual, true
	}
	return typed.LoadOrStore(&m.core, key, value)
}

// Delete is [Map.Delete].
func (m *HashedMap[K, V]) Delete(key K) {
	escape.Contents(&key)
	typed.Delete[K, V](&m.core, key, engine.Detach)
}

// LoadAndDelete is [Map.LoadAndDelete].
func (m *HashedMap[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	escape.Contents(&key)
	return typed.Delete[K, V](&m.core, key, engine.Await)
}

// CompareAndSwap is [Map.CompareAndSwap].
func (m *HashedMap[K, V]) CompareAndSwap(key K, old, new V) (swapped bool) {
	return typed.CompareAndSwap(&m.core, key, old, new)
}

// CompareAndDelete is [Map.CompareAndDelete].
func (m *HashedMap[K, V]) CompareAndDelete(key K, old V) (deleted bool) {
	escape.Contents(&key)
	return typed.ChangeIfEqual(&m.core, key, old, nil)
}

// Compute is [Map.Compute].
func (m *HashedMap[K, V]) Compute(key K, f func(old V, loaded bool) (V, Op)) (value V, present bool) {
	return typed.Compute(&m.core, key, f, false)
}

// Merge is [Map.Merge].
func (m *HashedMap[K, V]) Merge(key K, value V, f func(old, value V) V) V {
	return typed.Merge[K, V, Op](&m.core, key, value, f)
}

// ComputeAll is [Map.ComputeAll].
func (m *HashedMap[K, V]) ComputeAll(f func(key K, value V) (updated V, op Op, stop bool)) {
	typed.ComputeAll(&m.core, f, nil, nil)
}

// DeleteFunc is [Map.DeleteFunc].
func (m *HashedMap[K, V]) DeleteFunc(del func(K, V) bool) (removed int) {
	return typed.ComputeAll[K, V, Op](&m.core, nil, del, nil)
}

// UpdateAll is [Map.UpdateAll].
func (m *HashedMap[K, V]) UpdateAll(f func(K, V) V) { typed.ComputeAll[K, V, Op](&m.core, nil, nil, f) }

// Random is [Map.Random].
func (m *HashedMap[K, V]) Random() (key K, value V, ok bool) {
	return typed.Take[K, V](&m.core, (*engine.Map).Random)
}

// Pop is [Map.Pop].
func (m *HashedMap[K, V]) Pop() (key K, value V, ok bool) {
	return typed.Take[K, V](&m.core, (*engine.Map).Pop)
}

// Range is [Map.Range].
func (m *HashedMap[K, V]) Range(f func(key K, value V) bool) {
	typed.Drive(typed.All[K, V](&m.core), f)
}

// All is [Map.All].
func (m *HashedMap[K, V]) All() iter.Seq2[K, V] { return typed.All[K, V](&m.core) }

// Keys is [Map.Keys].
func (m *HashedMap[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) { typed.Halves[K, V](&m.core, yield, nil) }
}

// Values is [Map.Values].
func (m *HashedMap[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) { typed.Halves[K](&m.core, nil, yield) }
}

// Insert is [Map.Insert].
func (m *HashedMap[K, V]) Insert(seq iter.Seq2[K, V]) { typed.Insert(&m.core, seq) }

// LoadMany is [Map.LoadMany].
func (m *HashedMap[K, V]) LoadMany(keys []K, values []V, found []bool) (hits int) {
	if len(keys) > 0 {
		escape.Contents(&keys[0]) // stands for every element
	}
	return typed.LoadMany(&m.core, keys, values, found)
}

// Clear is [Map.Clear].
func (m *HashedMap[K, V]) Clear() { m.core.Clear() }

// Len is [Map.Len].
func (m *HashedMap[K, V]) Len() int { return m.core.Len() }

// Stats is [Map.Stats].
func (m *HashedMap[K, V]) Stats() Stats { return Stats(m.core.Stats()) }
