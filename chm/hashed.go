package chm

// Hasher is a user's way to hash keys. Keys are still told apart with ==.
// Neither function may use the map. If one panics, the map stays sound, but the
// panic may surface in a write of another key that was helping a resize, before
// or after that write has taken effect.
type Hasher[K comparable] struct {
	// Hash must give equal keys equal hashes under the same seed.
	Hash func(key K, seed uint64) uint64
	// Compare, which is optional, orders keys of equal hash in a tree bin. It
	// must be a consistent ordering that returns 0 for equal keys.
	Compare func(a, b K) int
}

// HashedMap is a map that hashes with a user's [Hasher]. It has all the methods
// of [Map]; those listed here differ only in that their keys escape to the heap,
// as anything handed to user code must. Make one with [NewHashed].
type HashedMap[K comparable, V any] struct {
	embeddedMap[K, V]
}

// embeddedMap keeps the field unexported, so that no look-up gets past the
// methods below.
type embeddedMap[K comparable, V any] = Map[K, V]

// NewHashed returns an empty map that hashes with h. It panics if h.Hash is nil.
func NewHashed[K comparable, V any](h Hasher[K], opts ...Option) *HashedMap[K, V] {
	demand(h.Hash != nil, "NewHashed: Hasher.Hash is nil")
	m := new(HashedMap[K, V])
	m.configure(h, opts)
	return m
}

// never is false, which the compiler cannot know.
var never bool

// escaped undoes, for escape analysis, Map's hiding of a key.
func (m *HashedMap[K, V]) escaped(key K) K {
	if never {
		m.config.hasher.Hash(key, 0)
	}
	return key
}

// Load is [Map.Load].
func (m *HashedMap[K, V]) Load(key K) (value V, ok bool) {
	return m.embeddedMap.Load(m.escaped(key))
}

// LoadMany is [Map.LoadMany].
func (m *HashedMap[K, V]) LoadMany(keys []K, values []V, found []bool) int {
	if len(keys) > 0 {
		m.escaped(keys[0]) // stands for every element
	}
	return m.embeddedMap.LoadMany(keys, values, found)
}

// Delete is [Map.Delete].
func (m *HashedMap[K, V]) Delete(key K) { m.LoadAndDelete(key) }

// LoadAndDelete is [Map.LoadAndDelete].
func (m *HashedMap[K, V]) LoadAndDelete(key K) (value V, loaded bool) {
	return m.embeddedMap.LoadAndDelete(m.escaped(key))
}

// CompareAndDelete is [Map.CompareAndDelete].
func (m *HashedMap[K, V]) CompareAndDelete(key K, old V) (deleted bool) {
	return m.embeddedMap.CompareAndDelete(m.escaped(key), old)
}

// Clone is [Map.Clone]. The copy has the same Hasher.
func (m *HashedMap[K, V]) Clone() *HashedMap[K, V] {
	clone := new(HashedMap[K, V])
	m.cloneInto(&clone.embeddedMap)
	return clone
}
