package chm

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/keyhash"
)

// find is the lock-free read behind every single-key operation. A writer passes
// a cursor, and learns where the key is or would go.
//
// It settles the two common cases in a straight line, where the compiler keeps
// everything in registers: the first candidate in the head is the key, or the
// head rules the key out. The rest is left to search, which has the argument.
func (m *Map[K, V]) find(key K, c *cursor) (value V, ok bool) {
	t := m.root.Load()
	if t == nil {
		keyhash.Tie(key) // an unhashable key panics even on an empty map
		return value, false
	}
	var hash uint64
	switch hasher := &t.Shared.hasher; {
	case keyhash.IsWord(hasher, key):
		hash = hasher.Mix(keyhash.Word(key))
	case keyhash.IsString(hasher, key):
		hash = hasher.String(*(*string)(unsafe.Pointer(&key)))
	case keyhash.IsPair(hasher, key):
		hash = keyhash.Pair(hasher, key)
	case keyhash.IsInterface(hasher, key) && keyhash.HoldsPointer(key):
		hash = keyhash.Pointer(hasher, key)
	default:
		hash = m.hash(t, key)
	}

	b := t.Bin(hash)
	if h := b.Load(); h != nil {
		mark := h.lock.Load()
		seen := h.tags()
		tag := tagOf(hash)
		if c != nil {
			c.table, c.hash, c.head, c.mark = t, hash, h, mark
		}
		if match := seen.candidates(tag); match != 0 {
			slot := match.first()
			k, v := copyEntry(entryAt[K, V](&h.node, slot))
			if h.intact(mark, &h.node, seen) && k == key {
				if c != nil {
					c.node, c.slot = &h.node, slot
				}
				return v, true
			}
		} else if h.meta()&detourOf(tag) == 0 && h.covers(b, mark) {
			return value, false
		}
	}
	return m.search(t, hash, key, c)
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
			if e := treeOf[K, V](h).Load().Find(rankOf(hash, key), keyhash.Hide(&key)); e != nil {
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
