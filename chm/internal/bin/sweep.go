package bin

import (
	"fmt"
	"unsafe"

	"github.com/concurrent/concurrent/forwarding"
)

// Op is what a callback wants done with an entry. It has the values of chm.Op.
type Op int

// The ops.
const (
	Keep Op = iota
	Update
	Remove
)

// Check panics unless op is known.
func (op Op) Check() {
	if op < Keep || op > Remove {
		op.refuse()
	}
}

func (op Op) refuse() {
	panic(fmt.Sprintf("chm: a callback returned the unknown Op %d; want Keep, Update or Remove", int(op)))
}

// Visit is a sweep's callback. It runs under the bin's lock.
type Visit func(entry unsafe.Pointer) (op Op, stop bool)

// Sweep is the state of a walk that may change each entry.
type Sweep struct {
	Updated unsafe.Pointer // the entry that Visit fills in for Update

	Removed int
	Stopped bool
	// changed is set from a change until the atomic write that follows it.
	changed bool
}

// Sweep visits the entries of the locked bin that are wanted, and applies the
// results. The caller must have deferred EndSweep.
func (c *Cursor) Sweep(s *Sweep, wanted forwarding.Part, visit Visit) {
	l := c.Scheme.Layout
	s.changed = false
	c.Enter()
	for n := &c.Head.Node; n != nil; n = n.next.Load() {
		c.Node = n
		// An overwrite moves its entry to a slot that was free or has been
		// visited, so this set meets each key once.
		for used := n.tags().used(); used != 0 && !s.Stopped; used = used.rest() {
			c.Entry, c.Slot = l.entry(n, used.first()), used.first()
			c.visit(s, wanted, visit)
		}
		if !n.tags().isTree() {
			continue
		}
		for c.Slot = 0; int(c.Slot) < n.root().Load().Len() && !s.Stopped; {
			if c.Entry = n.root().Load().At(int(c.Slot)).entry; c.visit(s, wanted, visit) != Remove {
				c.Slot++
			}
		}
	}
}

// EndSweep follows Sweep, even one that a callback has cut short, and unlocks.
func (c *Cursor) EndSweep() {
	if c.Leave(); c.release != 0 && c.Head.next.Load() != nil {
		c.tidy()
	}
	c.Unlock()
}

func (c *Cursor) visit(s *Sweep, wanted forwarding.Part, visit Visit) (op Op) {
	if s.changed {
		// The last change was a plain store, which may still be in this core's
		// buffer. The user's code must not run ahead of it, or it could miss the
		// write of a goroutine that then misses the change. The advance also lets
		// the next step use a slot that the last one freed.
		c.Head.advance()
		s.changed = false
	}
	if wanted.Mask != 0 && !wanted.Holds(c.Scheme.Hash(c.Scheme.Layout.Key(c.Entry))) {
		return Keep
	}
	switch op, s.Stopped = visit(c.Entry); op {
	case Keep:
		return op
	case Update:
		c.Replace(s.Updated)
	case Remove:
		c.remove()
		s.Removed++
	default:
		op.refuse()
	}
	s.changed = true
	return op
}
