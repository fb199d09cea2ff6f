package forwarding

// Part is the set of hashes that one bin of some table holds. A traversal
// divides all hashes into parts and reads each part once, in whichever table
// has it by then, so that no resize makes it repeat or miss a key.
type Part struct {
	Index, Mask uint64
}

// Holds reports whether hash belongs to p.
func (p Part) Holds(hash uint64) bool { return hash&p.Mask == p.Index }

// Part returns the part that is bin index of t.
func (t *Table[H, S]) Part(index uint64) Part { return Part{index & t.mask, t.mask} }

// Shares reports whether p's bin in t holds other parts too, as it does after
// a shrink. The traversal must then keep only the keys that p holds.
func (t *Table[H, S]) Shares(p Part) bool { return t.mask < p.Mask }

// Follow visits p, whose bin in t is forwarded, in t's successor: whole, or as
// two halves if it lies in two bins there. It stops when visit returns false,
// and reports whether it ran to the end.
func (t *Table[H, S]) Follow(p Part, visit func(*Table[H, S], Part) bool) bool {
	next := t.Next()
	if next.mask <= p.Mask {
		return visit(next, p)
	}
	return visit(next, next.Part(p.Index)) && visit(next, next.Part(p.Index+p.Mask+1))
}
