package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

// intent says what follows a search. It is a constant at each call, so the
// compiler drops the other cases.
type intent int

const (
	toRead   intent = iota // there is no cursor
	toInsert               // a hit may leave the cursor unset
	toChange
)

// inlineFind returns the lock-free read behind every single-key operation, in a
// form that the compiler expands in place, as [keyhash.Inline] explains.
//
// A writer passes a cursor, which is set to where the key is or would go.
func (m *Map[K, V]) inlineFind() func(key *K, c *cursor, goal intent) (V, bool) {
	return func(key *K, c *cursor, goal intent) (value V, ok bool) {
		t := m.root.Load()
		if t == nil {
			if goal == toRead { // a writer goes on to hash the key, or checks it itself
				keyhash.Check(*key)
			}
			return value, false
		}
		hash := keyhash.Inline[K]()(&t.Shared.hasher, key)
		if seam.CanWarm && (goal == toRead && t.AtLeast(minColdBins) || goal != toRead && t.AtLeast(minColdHeads)) {
			inlineWarmHome[K, V]()(t, hash, goal != toRead)
		}
		return m.inlineProbe()(t, hash, key, c, goal)
	}
}

// inlineProbe returns search, with its two common cases settled in a straight
// line, where the compiler keeps everything in registers: the first candidate in
// the head is the key, or the head rules the key out.
//
// It must expand no such function itself. In an instrumented build it is too large
// to inline, and the inner one would then be allocated.
func (m *Map[K, V]) inlineProbe() func(t *table, hash uint64, key *K, c *cursor, goal intent) (V, bool) {
	return func(t *table, hash uint64, key *K, c *cursor, goal intent) (value V, ok bool) {
		b := t.Bin(hash)
		if h := b.Load(); h != nil {
			mark := h.lock.Load()
			seen := h.tags()
			tag := tagOf(hash)
			match := seen.candidates(tag)
			if match != 0 || goal != toRead && seen != noSlots { // a slot will be read or filled
				h.warm(unsafe.Sizeof(entry[K, V]{}))
			}
			if match != 0 {
				slot := match.first()
				if goal == toChange {
					c.table, c.hash, c.head, c.mark, c.node, c.slot = t, hash, h, mark, &h.node, slot
				}
				if e := entryAt[K, V](&h.node, slot); unsafe.Sizeof(*e) <= maxInline || e != nil {
					value = seam.RacyRead(&e.value)
					if unsafe.Sizeof(*key) != 16 {
						if k := seam.RacyRead(&e.key); h.still(mark, seen) && k == *key {
							return value, true
						}
					} else if seam.RacyEqual((*[16]byte)(unsafe.Pointer(&e.key)), (*[16]byte)(unsafe.Pointer(key))) {
						// The same bits are the same key, as no key in a bin is unequal to itself.
						if h.still(mark, seen) {
							return value, true
						}
					} else {
						// These take the branches that the hash has just taken.
						switch k, hasher := seam.RacyRead(&e.key), &t.Shared.hasher; {
						case !h.still(mark, seen):
						case hasher.IsShortString(unsafe.Pointer(key)):
							if keyhash.EqualShort(*(*string)(unsafe.Pointer(key)), *(*string)(unsafe.Pointer(&k))) {
								return value, true
							}
						case hasher.IsInterface():
							if keyhash.EqualBoxed(*key, k) {
								return value, true
							}
						case k == *key:
							return value, true
						}
					}
				}
			} else if h.meta()&detourOf(tag) == 0 { // not &&, which would compute a flag
				if h.lock.Load() == mark {
					if b.Load() == h {
						if goal != toRead {
							c.table, c.hash, c.head, c.mark = t, hash, h, mark
						}
						return value, false
					}
				}
			}
		}
		return m.search(t, hash, *key, c)
	}
}

// search looks for key from table t on.
//
// A hit takes effect at the copy, which intact vouches for. If the head had been
// retired by then, it takes effect at the retirement instead: the head was still
// in its bin when we loaded it, and no value in it has changed since.
//
// A miss takes effect while the key was absent. A key that is present throughout
// stays in one node, whose every tag word shows it, unless a resize or a tree
// takes it away, and covers detects that.
func (m *Map[K, V]) search(t *table, hash uint64, key K, c *cursor) (value V, ok bool) {
	tag := tagOf(hash)
restart:
	for {
		b := t.Bin(hash)
		h := b.Load()
		if c != nil {
			*c = cursor{table: t, hash: hash, head: h}
		}
		if h == nil {
			return value, false
		}
		if h == marker {
			followedMarker.Hit()
			t = t.Next()
			continue
		}
		mark := h.lock.Load()
		if c != nil {
			c.mark = mark
		}
		if h.isTree() {
			if e := treeOf[K, V](h).Load().Find(rankOf(hash, key), escape.Hide(&key)); e != nil {
				return e.Value, true
			}
		}
		for n := &h.node; n != nil; n = n.next.Load() {
			seen := n.tags()
			for match := seen.candidates(tag); match != 0; match = match.rest() {
				slot := match.first()
				k, v := copyEntry(entryAt[K, V](n, slot))
				if !h.intact(mark, n, seen) {
					retriedRead.Hit()
					continue restart
				}
				if k == key {
					if c != nil {
						c.node, c.slot = n, slot
					}
					return v, true
				}
			}
			if c != nil && seen == noSlots && n != &h.node {
				if r := n.reservation(); r.hash == hash && reservedKey[K](r) == key {
					c.loader = r.loader
				}
			}
		}
		if h.covers(b, mark) {
			return value, false
		}
		retriedMiss.Hit()
	}
}
