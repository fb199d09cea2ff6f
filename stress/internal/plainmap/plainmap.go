// Package plainmap has the maps that are known to be sound, for checking the
// checkers: a built-in map under a lock, and sync.Map with types.
package plainmap

import (
	"maps"
	"sync"
)

// Map is sync.Map's methods on keys of type K and values of type V.
type Map[K, V any] interface {
	Load(key K) (value V, ok bool)
	Store(key K, value V)
	LoadOrStore(key K, value V) (actual V, loaded bool)
	LoadAndDelete(key K) (value V, loaded bool)
	Delete(key K)
	Swap(key K, value V) (previous V, loaded bool)
	CompareAndSwap(key K, old, new V) (swapped bool)
	CompareAndDelete(key K, old V) (deleted bool)
	Range(f func(key K, value V) bool)
	Clear()
}

// Locked is a built-in map under a lock. The zero value is empty.
type Locked[K, V comparable] struct {
	mu      sync.RWMutex
	entries map[K]V
}

func (m *Locked[K, V]) Load(key K) (V, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	value, ok := m.entries[key]
	return value, ok
}

// update passes f the key's entry, and stores the entry that f returns.
func (m *Locked[K, V]) update(key K, f func(old V, loaded bool) (V, bool)) (old V, loaded bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[K]V{}
	}
	old, loaded = m.entries[key]
	if value, present := f(old, loaded); present {
		m.entries[key] = value
	} else {
		delete(m.entries, key)
	}
	if len(m.entries) == 0 {
		m.entries = nil // a built-in map never shrinks
	}
	return old, loaded
}

func (m *Locked[K, V]) Store(key K, value V) { m.Swap(key, value) }

func (m *Locked[K, V]) Swap(key K, value V) (V, bool) {
	return m.update(key, func(V, bool) (V, bool) { return value, true })
}

func (m *Locked[K, V]) LoadOrStore(key K, value V) (V, bool) {
	_, loaded := m.update(key, func(old V, loaded bool) (V, bool) {
		if loaded {
			value = old
		}
		return value, true
	})
	return value, loaded
}

func (m *Locked[K, V]) Delete(key K) { m.LoadAndDelete(key) }

func (m *Locked[K, V]) LoadAndDelete(key K) (V, bool) {
	return m.update(key, func(old V, _ bool) (V, bool) { return old, false })
}

func (m *Locked[K, V]) CompareAndSwap(key K, old, new V) bool {
	return m.replace(key, old, new, true)
}

func (m *Locked[K, V]) CompareAndDelete(key K, old V) bool {
	return m.replace(key, old, old, false)
}

func (m *Locked[K, V]) replace(key K, old, new V, present bool) (matched bool) {
	m.update(key, func(current V, loaded bool) (V, bool) {
		if matched = loaded && current == old; matched {
			return new, present
		}
		return current, loaded
	})
	return matched
}

// Range walks a copy, so that f may call the map.
func (m *Locked[K, V]) Range(f func(K, V) bool) {
	m.mu.RLock()
	entries := maps.Clone(m.entries)
	m.mu.RUnlock()
	maps.All(entries)(f)
}

func (m *Locked[K, V]) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}
