package forwarding

import "github.com/concurrent/concurrent/internal/testmode"

var (
	followedNode = testmode.NewPath("forwarding: traversal followed a ForwardingNode")
	cameLate     = testmode.NewPath("forwarding: traversal came after the resize")
)

// Part is the set of hashes that one bin of some table holds. A traversal
// divides all hashes into parts and reads each part once, in whichever table
// has it by then, so that no resize makes it repeat or miss a key. The zero Part
// holds every hash.
type Part struct {
	Index, Mask uint64
}

// Holds reports whether hash belongs to p.
func (p Part) Holds(hash uint64) bool { return hash&p.Mask == p.Index }

// Shares reports whether p's bin in t holds other parts too, as it does after
// a shrink. The traversal must then keep only the keys that p holds.
func (t *Table[H, S]) Shares(p Part) bool { return t.mask < p.Mask }

// Outcome is what a traversal made of one bin.
type Outcome int

// The outcomes.
const (
	Visited Outcome = iota
	Stopped
	Changed // the bin must be loaded again
)

// Traverse calls visit for each bin that holds some of p, from t on, with that
// piece of p and the bin's head. It passes over empty bins. It reports false if
// visit stopped it, or if it needed the current table and current gave nil.
func (t *Table[H, S]) Traverse(p Part, current func() *Table[H, S], visit func(*Table[H, S], Part, *H) Outcome) bool {
	for t != nil {
		if t.mask > p.Mask {
			low := Part{p.Index, 2*p.Mask + 1}
			if !t.Traverse(low, current, visit) {
				return false
			}
			p = Part{p.Index + p.Mask + 1, low.Mask}
			continue
		}
		h := t.Bin(p.Index).Load()
		if h == nil {
			return true
		}
		if node := t.Forwarded(h); node == nil {
			if outcome := visit(t, p, h); outcome != Changed {
				return outcome == Visited
			}
		} else if t = node.Next(); t != nil {
			followedNode.Hit()
		} else {
			cameLate.Hit()
			t = current()
		}
	}
	return false
}
