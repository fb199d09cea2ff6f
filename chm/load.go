package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/chm/internal/typed"
	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

// Load returns the value for key, and whether there is one. It takes no lock
// and writes no shared memory.
func (m *Map[K, V]) Load(key K) (value V, ok bool) {
	// This is the quick read of package bin, written straight out. It settles every
	// look-up in an unlocked chain, and leaves the rest to the full search. The tests
	// of sizes fold away in each instantiation.
	t := engine.Root(&m.core)
	if t == nil {
		if unsafe.Sizeof(key) < unsafe.Sizeof(any(nil)) { // too small to hold what cannot be hashed
			return value, false
		}
		return typed.Find[K, V](&m.core, key)
	}

	const word = unsafe.Sizeof(uintptr(0))
	twoWords := unsafe.Sizeof(key) == 2*word && unsafe.Alignof(key) == word
	var hash uint64
	switch s, p := &t.Shared, unsafe.Pointer(&key); {
	case unsafe.Sizeof(key) <= 8 && s.Class == keyhash.ClassWord:
		hash = keyhash.Word(keyhash.WordAt(p, unsafe.Sizeof(key)), s.Seed)
	case twoWords && s.Class == keyhash.ClassString:
		hash = keyhash.String(*(*string)(p), s.Seed)
	case twoWords && s.Class == keyhash.ClassInterface:
		hash = keyhash.Interface(*(*K)(escape.Hide(p)), s.Seed)
	case unsafe.Sizeof(key) == 16 && s.Class == keyhash.ClassPair:
		hash = keyhash.Pair(keyhash.Half(p, 0), keyhash.Half(p, 1), s.Seed)
	default:
		hash = s.Layout.Keys.Hash(escape.Hide(p), s.Seed)
	}

	slotSize := unsafe.Sizeof(typed.Entry[K, V]{})
	boxed := bin.IsBoxed(slotSize)
	if boxed {
		slotSize = word
	}
	var h *bin.Head
	if engine.IsCold(t) {
		h = engine.Slab(t, hash)
	}
	if h != nil {
		h = bin.HeadAt(h, hash%limits.SlabBins, bin.HeadSize(slotSize))
		bin.Warm(h, bin.HeadSize(slotSize))
	} else if h = t.Bin(hash).Load(); h == nil {
		return value, false
	}

	mark, tag := bin.FirstLook(h), bin.TagOf(hash)
	for n := &h.Node; ; {
		tags := bin.TagsOf(n)
		for match := bin.Candidates(tags, tag); match != 0; match &= match - 1 {
			e := (*typed.Entry[K, V])(bin.SlotAt(n, bin.First(match), slotSize))
			if boxed {
				if e = seam.RacyRead((**typed.Entry[K, V])(unsafe.Pointer(e))); e == nil {
					goto full
				}
			}
			k, v := seam.RacyRead(&e.Key), seam.RacyRead(&e.Value)
			if !bin.SecondLook(h, mark) {
				goto full
			}
			switch p, q := unsafe.Pointer(&key), unsafe.Pointer(&k); {
			case !twoWords:
				ok = k == key
			case *(*[2]uintptr)(p) == *(*[2]uintptr)(q):
				ok = true // no key in a bin is unequal to itself
			case t.Shared.Class == keyhash.ClassString:
				ok = keyhash.EqualStrings(*(*string)(p), *(*string)(q))
			case t.Shared.Class == keyhash.ClassInterface:
				ok = keyhash.EqualInterfaces(key, k)
			default:
				ok = k == key
			}
			if ok {
				return v, true
			}
		}
		if !bin.Confines(mark, t.Shared.Level, tag) {
			if !bin.Serves(mark, t.Shared.Level) || bin.IsTree(tags) {
				break
			}
			if n = bin.Next(n); n != nil {
				continue
			}
		}
		if bin.SecondLook(h, mark) {
			return value, false
		}
		break
	}
	if t.Bin(hash).Load() == nil { // an empty bin's home is unused
		return value, false
	}
full:
	return typed.Find[K, V](&m.core, key)
}

// LoadMany looks up each of keys. It sets values[i] to the value for keys[i], or
// to the zero value, and found[i] to whether there was one; found may be nil. It
// returns the number found.
//
// On a large map it is faster than a loop of [Map.Load], because it overlaps the
// cache misses. Each look-up is atomic, but the batch is not. LoadMany panics,
// before doing anything, if values or a non-nil found is shorter than keys.
func (m *Map[K, V]) LoadMany(keys []K, values []V, found []bool) (hits int) {
	first := escape.Hide(unsafe.Pointer(unsafe.SliceData(keys)))
	return m.core.LoadMany(first, len(keys), unsafe.Sizeof(keys[0]), len(values), found, func(i int) (ok bool) {
		values[i], ok = m.Load(keys[i])
		return ok
	})
}

// LoadBytes is m.Load(string(key)), with no allocation at any length.
func LoadBytes[V any](m *Map[string, V], key []byte) (V, bool) {
	// Load keeps no reference to its key.
	return m.Load(unsafe.String(unsafe.SliceData(key), len(key)))
}
