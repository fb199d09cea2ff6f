// Package treebin searches among colliding keys beside a writer. It is a building
// block of package chm, and may change.
//
// A [Tree] is a weight-balanced tree that never changes. A write copies the path
// from the root to the entry, shares every other node, and returns a new Tree.
// The caller serialises writers and publishes each result atomically; a reader
// then needs no lock and no retry, and sees a balanced tree however long a writer
// stalls. The price is one allocation for each level that a write passes.
//
// Each node knows the size of its subtree, so entries have positions. Only a
// search looks at keys. It gives a position, and writes work by position, so no
// write runs the caller's code, and a random entry is quick to find.
package treebin

// Tree is an immutable sequence of entries. The nil Tree is empty.
type Tree[E any] struct {
	child [2]*Tree[E]
	size  int
	entry E
}

// A side indexes a node's children, so that mirrored cases are written once.
const left, right = 0, 1

// A subtree weighs one more than its size, and at most maxRatio times as much as
// its sibling. A rotation is double if the inner grandchild weighs at least
// doubleRatio times as much as the outer.
const maxRatio, doubleRatio = 3, 2

// Len returns the number of entries.
func (t *Tree[E]) Len() int {
	if t == nil {
		return 0
	}
	return t.size
}

func (t *Tree[E]) weight() int { return t.Len() + 1 }

// At returns the entry at position i, which must be below Len.
func (t *Tree[E]) At(i int) E {
	for {
		side, within, here := t.locate(i)
		if here {
			return t.entry
		}
		t, i = t.child[side], within
	}
}

// locate says which child has position i, and where, unless t itself does.
func (t *Tree[E]) locate(i int) (side, within int, here bool) {
	if t == nil {
		panic("treebin: position out of range")
	}
	before := t.child[left].Len()
	if i > before {
		return right, i - before - 1, false
	}
	return left, i, i == before
}

// Find returns the position of an entry that matches, or -1. order says whether
// the entry sought comes before (-) or after (+) the one given, and only entries
// for which it gives 0 are tried. The search is logarithmic unless many do.
func (t *Tree[E]) Find(order func(E) int, matches func(E) bool) int {
	for passed := 0; t != nil; {
		o := order(t.entry)
		if o < 0 {
			t = t.child[left]
			continue
		}
		if o == 0 {
			if matches(t.entry) {
				return passed + t.child[left].Len()
			}
			if i := t.child[left].Find(order, matches); i >= 0 {
				return passed + i
			}
		}
		passed, t = passed+t.child[left].weight(), t.child[right]
	}
	return -1
}

// Place returns the position at which a new entry keeps the order, given as to Find.
func (t *Tree[E]) Place(order func(E) int) (position int) {
	for t != nil {
		if order(t.entry) < 0 {
			t = t.child[left]
		} else {
			position, t = position+t.child[left].weight(), t.child[right]
		}
	}
	return position
}

// Insert returns t with entry at position i, which may be Len.
func (t *Tree[E]) Insert(i int, entry E) *Tree[E] {
	if t == nil && i == 0 {
		return &Tree[E]{size: 1, entry: entry}
	}
	side, within, _ := t.locate(i)
	return balanced(t.entry, side, t.child[side].Insert(within, entry), t.child[1-side])
}

// Replace returns t with entry in place of the one at position i.
func (t *Tree[E]) Replace(i int, entry E) *Tree[E] {
	side, within, here := t.locate(i)
	if here {
		return join(entry, left, t.child[left], t.child[right])
	}
	return join(t.entry, side, t.child[side].Replace(within, entry), t.child[1-side])
}

// Delete returns t without the entry at position i.
func (t *Tree[E]) Delete(i int) *Tree[E] {
	side, within, here := t.locate(i)
	switch after := t.child[right]; {
	case !here:
		return balanced(t.entry, side, t.child[side].Delete(within), t.child[1-side])
	case after == nil:
		return t.child[left]
	default:
		return balanced(after.At(0), right, after.Delete(0), t.child[left])
	}
}

// All yields the entries in order, until yield returns false.
func (t *Tree[E]) All(yield func(E) bool) { t.walk(yield) }

func (t *Tree[E]) walk(yield func(E) bool) bool {
	return t == nil || t.child[left].walk(yield) && yield(t.entry) && t.child[right].walk(yield)
}

// Filter returns the entries for which keep is true, in linear time.
func (t *Tree[E]) Filter(keep func(E) bool) *Tree[E] {
	var kept []E
	for entry := range t.All {
		if keep(entry) {
			kept = append(kept, entry)
		}
	}
	if len(kept) == t.Len() {
		return t // usual, since most trees hold one hash
	}
	return build(kept)
}

// build gives each node an allocation of its own, or it would keep its deleted
// neighbours alive.
func build[E any](entries []E) *Tree[E] {
	if len(entries) == 0 {
		return nil
	}
	middle := len(entries) / 2
	return join(entries[middle], left, build(entries[:middle]), build(entries[middle+1:]))
}

// join returns a new node with near on the given side, and far on the other.
func join[E any](entry E, side int, near, far *Tree[E]) *Tree[E] {
	t := &Tree[E]{size: near.Len() + far.Len() + 1, entry: entry}
	t.child[side], t.child[1-side] = near, far
	return t
}

// balanced is join for subtrees that one entry may have put out of balance.
func balanced[E any](entry E, side int, near, far *Tree[E]) *Tree[E] {
	if far.weight() > near.weight() {
		side, near, far = 1-side, far, near
	}
	if near.weight() <= maxRatio*far.weight() {
		return join(entry, side, near, far)
	}
	outer, inner := near.child[side], near.child[1-side]
	if inner.weight() < doubleRatio*outer.weight() {
		return join(near.entry, side, outer, join(entry, side, inner, far))
	}
	return join(inner.entry, side,
		join(near.entry, side, outer, inner.child[side]),
		join(entry, side, inner.child[1-side], far))
}
