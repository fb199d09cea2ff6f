package chm

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"sync"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/typed"
	"github.com/concurrent/concurrent/internal/keyhash"
)

// Hasher is a user's way to hash and compare keys, for [NewHashed].
//
// Its functions may be called from many goroutines at once, and must not use the
// map. If one panics, the map stays sound, but the panic may surface in a write of
// another key that was helping a resize, before or after that write has taken effect.
type Hasher[K any] struct {
	// Hash must give equal keys equal hashes under the same seed.
	Hash func(key K, seed uint64) uint64
	// Equal tells keys apart. Nil means ==.
	Equal func(a, b K) bool
	// Compare, which is optional, orders keys of equal hash. It must be a consistent
	// ordering that returns 0 for equal keys. If there is an Equal and no Compare,
	// a search among such keys takes linear time, and otherwise logarithmic.
	Compare func(a, b K) int
}

// keys returns h in the form that the engine calls.
func (h Hasher[K]) keys() *keyhash.Keys {
	t := reflect.TypeFor[K]()
	typed.Require(h.Hash != nil, "NewHashed: Hasher.Hash is nil")
	if h.Equal == nil && !t.Comparable() {
		panic("chm: NewHashed: Hasher.Equal is nil, and keys of type " + t.String() + " have no ==")
	}
	hash := func(key unsafe.Pointer, seed uint64) uint64 { return keyhash.Spread(h.Hash(*(*K)(key), seed), seed) }
	return keyhash.Custom(t, hash, onPointers(h.Equal), onPointers(h.Compare))
}

func onPointers[K, R any](f func(a, b K) R) func(a, b unsafe.Pointer) R {
	if f == nil {
		return nil
	}
	return func(a, b unsafe.Pointer) R { return f(*(*K)(a), *(*K)(b)) }
}

// BytesHasher returns a Hasher that treats byte slices by their contents, so that
// nil and empty are one key. The map keeps the slice that it is given: do not change
// a key's bytes after storing it.
func BytesHasher() Hasher[[]byte] {
	return Hasher[[]byte]{Hash: hashBytes, Equal: keyhash.EqualBytes, Compare: bytes.Compare}
}

func hashBytes(key []byte, seed uint64) uint64 {
	return keyhash.Bytes(unsafe.String(unsafe.SliceData(key), len(key)), seed)
}

// hashStates recycles the states of HasherOf, which escape to the user's method.
var hashStates = sync.Pool{New: func() any { return new(maphash.Hash) }}

// HasherOf adapts a type in the shape of Go 1.27's maphash.Hasher. The result
// allocates nothing when it is called. It panics if h is nil.
func HasherOf[K any](h interface {
	Hash(*maphash.Hash, K)
	Equal(a, b K) bool
}) Hasher[K] {
	typed.Require(h != nil, "HasherOf: the hasher is nil")
	base := maphash.MakeSeed()
	return Hasher[K]{Equal: h.Equal, Hash: func(key K, _ uint64) uint64 {
		state := hashStates.Get().(*maphash.Hash)
		state.SetSeed(base)
		h.Hash(state, key)
		hash := state.Sum64() // the map mixes its own seed in afterwards
		hashStates.Put(state)
		return hash
	}}
}
