package bin

import (
	"cmp"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/treebin"
)

// A long overflow is one node with no slots and the root of an immutable tree.
// A write takes effect when it stores a new root, and a reader searches whichever
// tree it loaded. A chain and a tree take each other's place by one store of the
// head's next; what is replaced never changes again, so a reader may finish there.
//
// The order is the hash, then the user's Compare if there is one, then a second
// hash, which keeps a search logarithmic when the first collides.

type tree = treebin.Tree[item]

// item is an entry in a tree. It never changes, and is never recycled.
type item struct {
	hash, tie uint64
	entry     unsafe.Pointer
}

type treeNode struct {
	Node
	root seam.Pointer[tree]
}

func newTreeNode(t *tree) *Node {
	n := new(treeNode)
	seam.InitUint64(&n.tagWord, uint64(noSlots))
	seam.InitPointer(&n.root, t)
	return &n.Node
}

// root is for a node whose tags are a tree's.
func (n *Node) root() *seam.Pointer[tree] { return &(*treeNode)(unsafe.Pointer(n)).root }

// order compares a key with an item.
func (l *Layout) order(hash, tie uint64, key unsafe.Pointer, it item) int {
	if hash != it.hash {
		return cmp.Compare(hash, it.hash)
	}
	if l.Keys.Compare != nil {
		if order := l.Keys.Compare(key, l.Key(it.entry)); order != 0 {
			return order
		}
	}
	return cmp.Compare(tie, it.tie)
}

// position returns where key is in t, or -1.
func (l *Layout) position(t *tree, hash uint64, key unsafe.Pointer) int {
	tie := l.Keys.Tie(key)
	return t.Find(
		func(it item) int { return l.order(hash, tie, key, it) },
		func(it item) bool { return l.Keys.Equal(key, l.Key(it.entry)) })
}

func (c *Cursor) searchTree(n *Node, key unsafe.Pointer) {
	t := n.root().Load()
	c.Entry = nil
	if i := c.Scheme.Layout.position(t, c.Hash, key); i >= 0 {
		c.Entry, c.Node, c.Slot = t.At(i).entry, n, uint(i)
	}
}

// with returns t with a copy of entry.
func (l *Layout) with(t *tree, hash uint64, entry unsafe.Pointer) *tree {
	added := item{hash, l.Keys.Tie(l.Key(entry)), l.Clone(entry)}
	return t.Insert(t.Place(func(it item) int { return l.order(hash, added.tie, l.Key(added.entry), it) }), added)
}

// withAll returns t with the entries of a locked bin from n on.
func (s *Scheme) withAll(t *tree, n *Node) *tree {
	if n != nil && t == nil && n.tags().isTree() {
		return n.root().Load()
	}
	s.Layout.each(n, func(_ uint64, entry unsafe.Pointer) {
		t = s.Layout.with(t, s.Hash(s.Layout.Key(entry)), entry)
	})
	return t
}

// each visits the entries of a locked bin from n on.
func (l *Layout) each(n *Node, visit func(tag uint64, entry unsafe.Pointer)) {
	for ; n != nil; n = n.next.Load() {
		seen := n.tags()
		for s := seen.used(); s != 0; s = s.rest() {
			visit(seen.at(s.first()), l.entry(n, s.first()))
		}
		if seen.isTree() {
			for it := range n.root().Load().All {
				visit(TagOf(it.hash), it.entry)
			}
		}
	}
}

// insertInTree makes the overflow a tree if it is not one.
func (c *Cursor) insertInTree(entry unsafe.Pointer) {
	var t *tree
	c.Guard(func() { t = c.Scheme.Layout.with(c.Scheme.withAll(nil, c.Head.next.Load()), c.Hash, entry) })
	if n := c.Head.treeNode(); n != nil {
		n.root().Store(t)
		return
	}
	treeified.Hit()
	c.Head.next.Store(newTreeNode(t))
}

func (c *Cursor) replaceInTree(entry unsafe.Pointer) {
	root := c.Node.root()
	it := root.Load().At(int(c.Slot))
	it.entry = c.Scheme.Layout.Clone(entry)
	root.Store(root.Load().Replace(int(c.Slot), it))
}

func (c *Cursor) untreeify(n *Node) {
	untreeified.Hit()
	chain := builder{layout: c.Scheme.Layout}
	chain.layout.each(n, chain.add)
	c.Head.next.Store(chain.overflow)
}
