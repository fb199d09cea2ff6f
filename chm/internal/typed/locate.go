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

// Locate begins a write. It is Load's probe without the value, and tells the
// engine where the key is or would go, so that one CAS can lock that place. Whatever
// is out of the ordinary gives the zero Place, and the engine then searches itself.
func Locate[K, V any](m *engine.Map, key K) (t *engine.Table, hash uint64, at bin.Place) {
	if t = engine.Root(m); t == nil {
		return t, 0, at
	}
	p, size := unsafe.Pointer(&key), unsafe.Sizeof(key)
	isScalar := size == unsafe.Alignof(key)
	isString := size == 2*wordSize && keyhash.IsShort(p, t.Shared.Class)
	switch {
	case isScalar && t.Shared.Class == keyhash.ClassWord:
		hash = keyhash.Word(keyhash.WordAt(p, size), t.Shared.Seed)
	case isString:
		hash = keyhash.Short(*(*string)(p), t.Shared.Seed)
	default:
		hash = t.Shared.Layout.Keys.Hash(escape.Hide(p), t.Shared.Seed)
	}

	slotSize := unsafe.Sizeof(Entry[K, V]{})
	boxed := bin.IsBoxed(slotSize)
	if boxed {
		slotSize = wordSize
	}
	headSize := bin.HeadSize(slotSize)
	var h *bin.Head
	if engine.IsCold(t) {
		h = engine.Slab(t, hash)
	}
	if h != nil {
		h = bin.HeadAt(h, hash%limits.SlabBins, headSize)
	} else if h = t.Bin(hash).Load(); h == nil {
		return t, hash, at
	}
	mark, tag := bin.FirstLook(h), bin.TagOf(hash)
	if !bin.ServesChain(mark, t.Shared.Level) {
		return t, hash, at
	}
	bin.Warm(h, headSize)

	for n := &h.Node; n != nil; n = bin.Next(n) {
		for match := bin.Candidates(bin.TagsOf(n), tag); match != 0; match &= match - 1 {
			slot := bin.First(match)
			entry := bin.SlotAt(n, slot, slotSize)
			if boxed {
				if entry = seam.RacyRead((*unsafe.Pointer)(entry)); entry == nil {
					return t, hash, at
				}
			}
			k := seam.RacyRead(&(*Entry[K, V])(entry).Key)
			q := unsafe.Pointer(&k)
			switch {
			case isScalar: // the CAS is the second look
				if keyhash.SameWord(p, q, size) {
					break
				}
				if t.Shared.Class != keyhash.ClassWord {
					return t, hash, at
				}
				continue
			case !bin.SecondLook(h, mark):
				return t, hash, at
			case isString:
				if !keyhash.EqualShort(*(*string)(p), *(*string)(q)) {
					continue
				}
			case !t.Shared.Layout.Keys.Equal(escape.Hide(p), escape.Hide(q)):
				continue
			}
			return t, hash, bin.Place{Head: h, Mark: mark, Node: n, Slot: slot}
		}
		if bin.Confines(mark, t.Shared.Level, tag) {
			break
		}
	}
	return t, hash, bin.Place{Head: h, Mark: mark}
}
