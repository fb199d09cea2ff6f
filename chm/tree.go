package chm

import (
	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/treebin"
)

// A tree bin is a head with no slots and the root of an immutable tree. A write
// builds a new tree, which may call user code, and takes effect when it stores
// the root. A reader searches whichever tree it loaded.

// rankOf adds a second hash, which keeps the tree logarithmic for keys of any
// type when the first collides.
func rankOf[K comparable](hash uint64, key K) treebin.Rank {
	if seam.Scheduled {
		return treebin.Rank{Hash: hash} // the second hash differs between runs
	}
	return treebin.Rank{Hash: hash, Tie: keyhash.Tie(key)}
}

// insertInTree inserts an absent key, making the bin a tree if it is not one.
func (m *Map[K, V]) insertInTree(c *cursor, key K, value V) {
	var tree *treebin.Tree[K, V]
	c.run(func() { tree = m.asTree(c.table, c.head).Insert(rankOf(c.hash, key), key, value) })
	if c.head.isTree() {
		treeOf[K, V](c.head).Store(tree)
		return
	}
	treeified.Hit()
	m.replaceHead(c, newTreeHead(tree))
}

func (m *Map[K, V]) replaceInTree(c *cursor, key K, value V) {
	root := treeOf[K, V](c.head)
	c.run(func() {
		tree := root.Load()
		root.Store(tree.Replace(tree.Find(rankOf(c.hash, key), key), key, value))
	})
}

func (m *Map[K, V]) removeFromTree(c *cursor, key K) {
	root := treeOf[K, V](c.head)
	c.run(func() {
		tree := root.Load()
		root.Store(tree.Delete(tree.Find(rankOf(c.hash, key), escape.Hide(&key))))
	})
	m.untreeifyIfSmall(c)
}

func (m *Map[K, V]) untreeifyIfSmall(c *cursor) {
	if treeOf[K, V](c.head).Load().Len() < seam.MinTree {
		untreeified.Hit()
		m.replaceHead(c, chainOf[K, V](c.table, c.hash, c.head))
	}
}

// replaceHead puts h, which has the entries of c's head, in its place, and moves
// c and the lock to it.
func (m *Map[K, V]) replaceHead(c *cursor, h *head) {
	inheritReservations[K](h, c.head, everyHash)
	h.lock.InitLocked()
	c.bin().Store(h)
	retire[K, V](c.head)
	c.head = h
}

// retire empties and unlocks a head that its bin no longer points to. It may
// share an allocation with live heads, and must not keep entries alive.
func retire[K comparable, V any](h *head) {
	withdraw[K, V](&h.node, h.tags().used())
	h.next.Store(nil)
	h.lock.UnlockAdvance()
}

// eachEntry visits the entries of a locked bin.
func eachEntry[K comparable, V any](h *head, visit func(tag uint64, key K, value V)) {
	if h.isTree() {
		for e := range treeOf[K, V](h).Load().All {
			visit(tagOf(e.Rank.Hash), e.Key, e.Value)
		}
		return
	}
	for n := &h.node; n != nil; n = n.next.Load() {
		seen := n.tags()
		for s := seen.used(); s != 0; s = s.rest() {
			e := entryAt[K, V](n, s.first())
			visit(seen.at(s.first()), e.key, e.value)
		}
	}
}

// binLen counts the entries of a bin.
func binLen[K comparable, V any](h *head) int {
	if h.isTree() {
		return treeOf[K, V](h).Load().Len()
	}
	return h.chainLen()
}

// asTree returns the entries of a locked bin as a tree.
func (m *Map[K, V]) asTree(t *table, h *head) *treebin.Tree[K, V] {
	if h.isTree() {
		return treeOf[K, V](h).Load()
	}
	return m.insertAll(t, treebin.New[K, V](m.userCompare()), h)
}

func (m *Map[K, V]) insertAll(t *table, tree *treebin.Tree[K, V], h *head) *treebin.Tree[K, V] {
	eachEntry(h, func(_ uint64, key K, value V) {
		tree = tree.Insert(rankOf(hashIn(t, key), key), key, value)
	})
	return tree
}

// chainOf returns a new chain for the bin of hash, with the entries of the locked sources.
func chainOf[K comparable, V any](t *table, hash uint64, sources ...*head) *head {
	b := chainBuilder{head: headFor[K, V](t, hash), spare: t.Shared.spare}
	for _, source := range sources {
		eachEntry(source, func(tag uint64, key K, value V) {
			n, slot := nextSlot[K, V](&b)
			fillSlot(n, slot, key, value)
			n.publish(n.tags().with(slot, tag))
		})
	}
	b.finish()
	return b.head
}

// isStray reports whether key is unequal to itself, as a NaN is.
func isStray[K comparable](t *table, key K) bool {
	return t.Shared.hasher.Inexact && key != key
}

// insertStray adds a key that no look-up can find again. The caller holds the
// lock of an arbitrary bin, which is always taken before that of the strays.
func (m *Map[K, V]) insertStray(c *cursor, key K, value V) {
	insertedStray.Hit()
	strays := &c.table.Shared.gen.strays
	if strays.Load() == nil {
		strays.CompareAndSwap(nil, newTreeHead(treebin.New[K, V](nil)))
	}
	h := strays.Load()
	c.run(func() { _, _ = h.lockIn(forever, strays) })
	root := treeOf[K, V](h)
	root.Store(root.Load().Insert(treebin.Rank{Hash: c.hash}, key, value))
	h.lock.UnlockAdvance()
}
