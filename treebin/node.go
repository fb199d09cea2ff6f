package treebin

import "math/bits"

// A side indexes a node's children, so that mirrored cases are written once.
type side int

const (
	left side = iota
	right
)

func (s side) other() side { return 1 - s }

// sideOf sends ties right, where the higher serial numbers are.
func sideOf(order int) side {
	if order < 0 {
		return left
	}
	return right
}

// A node is fresh from its allocation until the write that made it returns.
// Only fresh nodes are modified, so a panic in compare damages nothing.
type node[K comparable, V any] struct {
	child [2]*node[K, V]
	Entry[K, V]
	red bool
}

func (n *node[K, V]) isRed() bool { return n != nil && n.red }

func (n *node[K, V]) clone() *node[K, V] {
	fresh := *n
	return &fresh
}

// own makes the child of the fresh node n fresh too, and returns it.
func (n *node[K, V]) own(s side) *node[K, V] {
	n.child[s] = n.child[s].clone()
	return n.child[s]
}

// lift rotates n's child above n and returns it. Both must be fresh.
func (n *node[K, V]) lift(s side) *node[K, V] {
	top := n.child[s]
	n.child[s], top.child[s.other()] = top.child[s.other()], n
	return top
}

func (n *node[K, V]) walk(yield func(*Entry[K, V]) bool) bool {
	for ; n != nil; n = n.child[right] {
		if !n.child[left].walk(yield) || !yield(&n.Entry) {
			return false
		}
	}
	return true
}

// insert returns a fresh copy of the subtree n with leaf in it. The result may
// be red with a red child, which the level above repairs.
func (t *Tree[K, V]) insert(n, leaf *node[K, V]) *node[K, V] {
	if n == nil {
		return leaf
	}
	s := sideOf(t.searchOrder(leaf.Rank, leaf.Key, &n.Entry))
	child := t.insert(n.child[s], leaf)
	n = n.clone()
	n.child[s] = child

	// Two reds in a row can only lie on the path just copied, so both are fresh.
	switch {
	case !child.red:
		return n
	case child.child[s.other()].isRed():
		n.child[s] = child.lift(s.other())
	case !child.child[s].isRed():
		return n
	}
	top := n.lift(s)
	top.child[s].red = false
	return top
}

// remove returns the subtree n without e, and whether it is now short: one
// black node lower than it was.
func (t *Tree[K, V]) remove(n *node[K, V], e *Entry[K, V]) (rest *node[K, V], short bool) {
	if order := t.orderAt(e, n); order != 0 {
		s := sideOf(order)
		rest, short = t.remove(n.child[s], e)
		return n.clone().adopt(s, rest, short)
	}
	if n.child[left] == nil || n.child[right] == nil {
		return n.unlink()
	}
	n = n.clone()
	rest, short = n.child[right].moveFirst(&n.Entry)
	return n.adopt(right, rest, short)
}

// moveFirst is remove for the subtree's first entry, which it copies to dst.
func (n *node[K, V]) moveFirst(dst *Entry[K, V]) (rest *node[K, V], short bool) {
	if n.child[left] == nil {
		*dst = n.Entry
		return n.unlink()
	}
	rest, short = n.child[left].moveFirst(dst)
	return n.clone().adopt(left, rest, short)
}

// unlink is remove for n itself, which has at most one child.
func (n *node[K, V]) unlink() (rest *node[K, V], short bool) {
	for _, child := range n.child {
		if child != nil {
			// An only child is a red leaf under a black node.
			rest = child.clone()
			rest.red = false
			return rest, false
		}
	}
	return nil, !n.red
}

// adopt gives the fresh node n a new child, and evens out the black heights if
// that child is short. It returns the subtree, and whether all of it is short.
func (n *node[K, V]) adopt(near side, child *node[K, V], short bool) (*node[K, V], bool) {
	n.child[near] = child
	if !short {
		return n, false
	}
	far := near.other()
	sibling := n.own(far)
	switch {
	case sibling.red:
		// Go one level down, where the sibling is black and n, being red, can
		// always make up the loss.
		top := n.lift(far)
		top.red, n.red = false, true
		top.child[near], _ = n.adopt(near, child, true)
		return top, false
	case sibling.child[far].isRed():
		sibling.own(far).red = false
	case sibling.child[near].isRed():
		sibling.own(near)
		n.child[far] = sibling.lift(near)
	default:
		// No red node to borrow: shorten the other side too.
		short = !n.red
		sibling.red, n.red = true, false
		return n, short
	}
	top := n.lift(far)
	top.red, n.red = n.red, false
	return top, false
}

// build returns a tree of entries, which are in order. Halving fills every
// level but the last; the full levels are black and the last is red. Each node
// is an allocation of its own, or it would keep its deleted neighbours alive.
func build[K comparable, V any](entries []*Entry[K, V]) *node[K, V] {
	return buildLevels(entries, bits.Len(uint(len(entries)+1))-1)
}

func buildLevels[K comparable, V any](entries []*Entry[K, V], fullLevels int) *node[K, V] {
	if len(entries) == 0 {
		return nil
	}
	middle := len(entries) / 2
	n := &node[K, V]{Entry: *entries[middle], red: fullLevels == 0}
	n.child[left] = buildLevels(entries[:middle], fullLevels-1)
	n.child[right] = buildLevels(entries[middle+1:], fullLevels-1)
	return n
}
