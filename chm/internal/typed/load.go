package typed

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

const wordSize = unsafe.Sizeof(uintptr(0))

// Load is Map.Load.
//
// This is the quick read of package bin, written straight out. It settles a look-up
// in an unlocked chain, and leaves the rest to the full search. The tests of size
// and alignment fold away in each instantiation.
func Load[K, V any](m *engine.Map, key K) (value V, ok bool) {
	twoWords := unsafe.Sizeof(key) == 2*wordSize && unsafe.Alignof(key) == wordSize
	isBytes := unsafe.Sizeof(key) > 1 && unsafe.Alignof(key) == 1
	slotSize := unsafe.Sizeof(Entry[K, V]{})
	boxed := bin.IsBoxed(slotSize)
	if boxed {
		slotSize = wordSize
	}

	t := engine.Root(m)
	if t == nil {
		if unsafe.Sizeof(key) < 2*wordSize { // too small to hold what is not comparable
			return value, false
		}
		return search[K, V](m, key)
	}
	var hash uint64
	switch s, p := &t.Shared, unsafe.Pointer(&key); {
	case unsafe.Sizeof(key) <= 8 && s.Class == keyhash.ClassWord:
		hash = keyhash.Word(keyhash.WordAt(p, unsafe.Sizeof(key)), s.Seed)
	case twoWords && keyhash.IsShort(p, s.Class):
		hash = keyhash.Short(*(*string)(p), s.Seed)
	case twoWords && keyhash.HoldsType(p, s.Class):
		hash = keyhash.Word(uint64((*[2]uintptr)(p)[1]), s.Seed)
	case unsafe.Sizeof(key) == 16 && s.Class == keyhash.ClassPair:
		hash = keyhash.Pair(keyhash.Half(p, 0), keyhash.Half(p, 1), s.Seed)
	case isBytes && s.Class == keyhash.ClassMemory:
		hash = keyhash.Short(unsafe.String((*byte)(p), unsafe.Sizeof(key)), s.Seed)
	default:
		hash = s.Layout.Keys.Hash(escape.Hide(p), s.Seed)
	}

	var h *bin.Head
	if !engine.IsCold(t) {
		if h = t.Bin(hash).Load(); h == nil {
			return value, false
		}
	} else if h = engine.Slab(t, hash); h != nil {
		h = bin.HeadAt(h, hash%limits.SlabBins, bin.HeadSize(slotSize))
	} else if h = t.Bin(hash).Load(); h == nil {
		return value, false
	}

	mark, tag, n := bin.FirstLook(h), bin.TagOf(hash), &h.Node
	for match := bin.Candidates(bin.TagsOf(n), tag); ; match &= match - 1 {
		for match == 0 {
			if bin.Confines(mark, t.Shared.Level, tag) {
				if bin.SecondLook(h, mark) {
					return value, false
				}
				goto full
			}
			if n = bin.Next(n); n == nil {
				if bin.ServesChain(mark, t.Shared.Level) && bin.SecondLook(h, mark) {
					return value, false
				}
				goto full
			}
			match = bin.Candidates(bin.TagsOf(n), tag)
		}

		bin.Warm(h, bin.HeadSize(slotSize))
		entry := bin.SlotAt(n, bin.First(match), slotSize)
		if boxed {
			if entry = seam.RacyRead((*unsafe.Pointer)(entry)); entry == nil {
				break
			}
		}
		k, v := seam.RacyRead(&(*Entry[K, V])(entry).Key), seam.RacyRead(&(*Entry[K, V])(entry).Value)
		if !bin.SecondLook(h, mark) {
			break
		}
		// The same bits are the same key, as no key in a bin is unequal to itself.
		// Scalars and byte arrays seldom need more, and are spared a call in the loop.
		switch p, q := unsafe.Pointer(&key), unsafe.Pointer(&k); {
		case unsafe.Sizeof(key) == unsafe.Alignof(key):
			if keyhash.SameWord(p, q, unsafe.Sizeof(key)) {
				return v, true
			}
			if t.Shared.Class != keyhash.ClassWord {
				goto full
			}
		case unsafe.Sizeof(key) == 16 && *(*[16]byte)(p) == *(*[16]byte)(q):
			return v, true
		case unsafe.Sizeof(key) == 16 && isBytes:
			if t.Shared.Class != keyhash.ClassPair {
				goto full
			}
		case isBytes && t.Shared.Class == keyhash.ClassMemory:
			if keyhash.EqualShort(unsafe.String((*byte)(p), unsafe.Sizeof(key)), unsafe.String((*byte)(q), unsafe.Sizeof(key))) {
				return v, true
			}
		case twoWords && keyhash.IsShort(p, t.Shared.Class):
			if keyhash.EqualShort(*(*string)(p), *(*string)(q)) {
				return v, true
			}
		case t.Shared.Layout.Keys.Equal(escape.Hide(p), escape.Hide(q)):
			return v, true
		}
	}
full:
	return search[K, V](m, key)
}

// search is Load by the full search. As a function of its own, it keeps the entry
// out of Load's frame.
//
//go:noinline
func search[K, V any](m *engine.Map, key K) (value V, ok bool) {
	var e Entry[K, V]
	if m.Find(Types[K, V](nil), escape.Hide(unsafe.Pointer(&key)), escape.Hide(unsafe.Pointer(&e))) {
		return e.Value, true
	}
	return value, false
}

// Inline calls f. It lets a method that wraps Load inline, and a user's wrapper of
// that method too: the compiler charges little for a function literal or for calling
// a parameter, and still expands the literal afterwards. A call more would slow a
// cached look-up by a sixth.
func Inline[V any](f func() (V, bool)) (V, bool) { return f() }
