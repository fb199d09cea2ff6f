// Package treebin searches among colliding keys while a writer rebalances. It
// is a building block of package chm, and may change.
//
// A [Tree] is a red-black tree that never changes. A write copies the path from
// the root to the entry, shares every other node, and returns a new Tree. The
// caller serialises writers and publishes each result atomically; a reader then
// needs no lock and no retry, and sees a balanced tree however long a writer
// stalls. The price is one allocation for each level that a write passes.
//
// Entries are ordered by, in turn:
//
//  1. Rank.Hash, which separates keys that only share a bin;
//  2. the caller's compare function, if there is one;
//  3. Rank.Tie, which separates keys of equal hash that have no order;
//  4. a serial number given at insertion, which makes the order total.
//
// A search knows the first three, so it is logarithmic unless all of them tie.
// A write to an entry knows all four, so it is always logarithmic.
package treebin

import "cmp"

// Rank places a key in a tree. Equal keys must have equal ranks.
type Rank struct {
	Hash uint64 // the map's hash
	Tie  uint64 // a second hash, independent of the first
}

// Entry is a key and its value. Trees share entries, so it must not be
// modified. A pointer to one keeps its subtree alive.
type Entry[K comparable, V any] struct {
	Rank   Rank
	Key    K
	Value  V
	serial uint64
}

// Tree is an immutable set of entries, safe for concurrent use.
type Tree[K comparable, V any] struct {
	root    *node[K, V]
	compare func(a, b K) int
	length  int
	serial  uint64 // for the next insertion; above that of every entry
}

// New returns an empty tree. compare may be nil. Otherwise it must be a
// consistent order that returns 0 for equal keys; it may return 0 for others too.
func New[K comparable, V any](compare func(a, b K) int) *Tree[K, V] {
	return &Tree[K, V]{compare: compare}
}

// Len returns the number of entries.
func (t *Tree[K, V]) Len() int { return t.length }

// Find returns the entry whose key == key, or nil.
func (t *Tree[K, V]) Find(rank Rank, key K) *Entry[K, V] {
	return t.find(t.root, rank, key)
}

func (t *Tree[K, V]) find(n *node[K, V], rank Rank, key K) *Entry[K, V] {
	for n != nil {
		if n.Rank == rank && n.Key == key {
			return &n.Entry
		}
		order := t.searchOrder(rank, key, &n.Entry)
		if order == 0 {
			// Only the serial number, which a search lacks, would tell the side.
			if e := t.find(n.child[left], rank, key); e != nil {
				return e
			}
		}
		n = n.child[sideOf(order)]
	}
	return nil
}

// Insert returns t with one more entry. The key must be absent.
func (t *Tree[K, V]) Insert(rank Rank, key K, value V) *Tree[K, V] {
	leaf := &node[K, V]{Entry: Entry[K, V]{rank, key, value, t.serial}, red: true}
	root := t.insert(t.root, leaf)
	root.red = false
	next := t.with(root, t.length+1)
	next.serial++
	return next
}

// Replace returns t with a new key and value in place of e's. The new key must
// equal the old. e must come from t, or from an earlier version that shares it.
func (t *Tree[K, V]) Replace(e *Entry[K, V], key K, value V) *Tree[K, V] {
	root := t.root
	for link := &root; ; {
		order := t.orderAt(e, *link)
		n := (*link).clone()
		*link = n
		if order == 0 {
			n.Key, n.Value = key, value
			return t.with(root, t.length)
		}
		link = &n.child[sideOf(order)]
	}
}

// Delete returns t without e, which must come from t, or from an earlier
// version that shares it.
func (t *Tree[K, V]) Delete(e *Entry[K, V]) *Tree[K, V] {
	root, _ := t.remove(t.root, e)
	return t.with(root, t.length-1)
}

// All yields the entries in order, until yield returns false.
func (t *Tree[K, V]) All(yield func(*Entry[K, V]) bool) { t.root.walk(yield) }

// Split returns the entries whose Rank.Hash&bit is zero, and the others. It
// takes linear time and never calls compare.
func (t *Tree[K, V]) Split(bit uint64) (low, high *Tree[K, V]) {
	var lows, highs []*Entry[K, V]
	for e := range t.All {
		if e.Rank.Hash&bit == 0 {
			lows = append(lows, e)
		} else {
			highs = append(highs, e)
		}
	}
	return t.subset(lows), t.subset(highs)
}

// subset returns a tree of some of t's entries, given in order.
func (t *Tree[K, V]) subset(entries []*Entry[K, V]) *Tree[K, V] {
	if len(entries) == t.length {
		return t // usual, since most trees hold one hash
	}
	return t.with(build(entries), len(entries))
}

func (t *Tree[K, V]) with(root *node[K, V], length int) *Tree[K, V] {
	return &Tree[K, V]{root: root, compare: t.compare, length: length, serial: t.serial}
}

// searchOrder compares a key with e by all that a search knows.
func (t *Tree[K, V]) searchOrder(rank Rank, key K, e *Entry[K, V]) int {
	if rank.Hash != e.Rank.Hash {
		return cmp.Compare(rank.Hash, e.Rank.Hash)
	}
	if t.compare != nil {
		if order := t.compare(key, e.Key); order != 0 {
			return order
		}
	}
	return cmp.Compare(rank.Tie, e.Rank.Tie)
}

func (t *Tree[K, V]) totalOrder(a, b *Entry[K, V]) int {
	return cmp.Or(t.searchOrder(a.Rank, a.Key, b), cmp.Compare(a.serial, b.serial))
}

// orderAt compares e with n, on the way down to e. It returns 0 only at e.
func (t *Tree[K, V]) orderAt(e *Entry[K, V], n *node[K, V]) int {
	if n == nil {
		panic("treebin: the entry is not in the tree, or the keys' Compare is not a consistent order")
	}
	if e.serial == n.serial {
		return 0
	}
	return t.totalOrder(e, &n.Entry)
}
