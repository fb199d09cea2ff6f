package chm

import (
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

// Map is a hash map that any number of goroutines may use at once. The zero Map
// is empty and ready to use. A Map must not be copied after first use.
//
// Map[any, any] behaves as [sync.Map] does, method for method. Each operation on
// a single key takes effect at one instant, and a write happens before any read
// that observes it. As in a built-in map, a key that is not comparable panics,
// and one that is unequal to itself, such as a NaN, is never found again.
type Map[K comparable, V any] struct {
	root           seam.Pointer[table] // nil while the map is empty and has no capacity
	config         *config[K]          // nil for the defaults
	grows, shrinks seam.Uint32
}

// Load returns the value for key, and whether there is one. It takes no lock
// and writes no shared memory.
func (m *Map[K, V]) Load(key K) (value V, ok bool) { return m.inlineFind()(&key, nil, toRead) }

// Store sets the value for key.
func (m *Map[K, V]) Store(key K, value V) { m.Swap(key, value) }

// Swap sets the value for key. It returns the previous value, and whether there
// was one.
func (m *Map[K, V]) Swap(key K, value V) (previous V, loaded bool) {
	var c cursor
	previous, loaded = m.inlineFind()(&key, &c, toChange)
	if !c.upgrade() {
		if m.fill(&c, key, value) {
			return previous, false
		}
		previous, loaded = m.lock(&c, key)
	}
	previous = current[K](&c, previous)
	if loaded { // a call of put would cost 4%
		m.overwrite(&c, key, value)
	} else {
		m.insert(&c, key, value)
		m.commit(&c, 1)
	}
	return previous, loaded
}

// LoadOrStore returns the value for key and true if there is one, without taking
// a lock. Otherwise it stores value, and returns it and false.
func (m *Map[K, V]) LoadOrStore(key K, value V) (actual V, loaded bool) {
	var c cursor
	if actual, loaded = m.inlineFind()(&key, &c, toInsert); loaded {
		return actual, true
	}
	if !c.upgrade() {
		if m.fill(&c, key, value) {
			return value, false
		}
		if actual, loaded = m.lock(&c, key); loaded {
			m.release(&c)
			return actual, true
		}
	}
	m.insert(&c, key, value)
	m.commit(&c, 1)
	return value, false
}

// Delete removes key. It takes no lock if the key is missing.
func (m *Map[K, V]) Delete(key K) { m.LoadAndDelete(key) }

// LoadAndDelete removes key. It returns the value, and whether there was one.
func (m *Map[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	var c cursor
	if value, loaded = m.lockPresent(&c, key); loaded {
		m.remove(&c, key)
	}
	return value, loaded
}

// CompareAndSwap sets the value for key to new if it is present and equal to
// old, and reports whether it did. It compares as == does on interfaces, and so
// panics if both values have the same type and that type is not comparable.
func (m *Map[K, V]) CompareAndSwap(key K, old, new V) (swapped bool) {
	var c cursor
	if swapped = m.lockEqual(&c, key, old); swapped {
		m.overwrite(&c, key, new)
	}
	return swapped
}

// CompareAndDelete removes key if its value is equal to old, and reports whether
// it did. It compares as [Map.CompareAndSwap] does.
func (m *Map[K, V]) CompareAndDelete(key K, old V) (deleted bool) {
	var c cursor
	if deleted = m.lockEqual(&c, key, old); deleted {
		m.remove(&c, key)
	}
	return deleted
}

// lockPresent returns key's value with its bin locked, or false with no lock.
func (m *Map[K, V]) lockPresent(c *cursor, key K) (value V, ok bool) {
	if value, ok = m.inlineFind()(&key, c, toChange); !ok && c.loader == nil {
		if c.table == nil {
			keyhash.Check(key)
		}
		return value, false
	}
	if !c.upgrade() {
		if value, ok = m.lock(c, key); !ok {
			m.release(c)
			return value, false
		}
	}
	return current[K](c, value), true
}

// lockEqual reports whether key's value equals want, and if so locks its bin.
func (m *Map[K, V]) lockEqual(c *cursor, key K, want V) (equal bool) {
	value, ok := m.lockPresent(c, key)
	if !ok {
		return false
	}
	defer c.abandon()
	c.inUserCode = true // == may panic, but cannot call back
	equal = any(value) == any(want)
	c.inUserCode = false
	if !equal {
		m.release(c)
	}
	return equal
}

// demand panics with a message that names the misuse.
func demand(ok bool, message string) {
	if !ok {
		panic("chm: " + message)
	}
}
