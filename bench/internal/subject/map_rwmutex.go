//go:build bench_rwmutex

package subject

import "sync"

type (
	table    = *guarded[V]
	counters = *guarded[int]
)

func newTable() table       { return &guarded[V]{entries: map[K]V{}} }
func newCounters() counters { return &guarded[int]{entries: map[K]int{}} }

type guarded[T any] struct {
	mu      sync.RWMutex
	entries map[K]T
}

func (m *guarded[T]) Load(key K) (T, bool) {
	m.mu.RLock()
	value, ok := m.entries[key]
	m.mu.RUnlock()
	return value, ok
}

func (m *guarded[T]) Store(key K, value T) {
	m.mu.Lock()
	m.entries[key] = value
	m.mu.Unlock()
}

func (m *guarded[T]) Delete(key K) {
	m.mu.Lock()
	delete(m.entries, key)
	m.mu.Unlock()
}

func (m *guarded[T]) Range(f func(K, T) bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for key, value := range m.entries {
		if !f(key, value) {
			return
		}
	}
}

func increment(m counters, keys []K) {
	for _, key := range keys {
		m.mu.Lock()
		m.entries[key]++
		m.mu.Unlock()
	}
}
