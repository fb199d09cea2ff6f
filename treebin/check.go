package treebin

import (
	"errors"
	"fmt"
)

// Check reports a node whose size is wrong, or which is out of balance.
func (t *Tree[E]) Check() error {
	if t == nil {
		return nil
	}
	a, b := t.child[left].weight(), t.child[right].weight()
	if t.weight() != a+b {
		return fmt.Errorf("treebin: a node of size %d has subtrees of %d and %d", t.size, a-1, b-1)
	}
	if max(a, b) > maxRatio*min(a, b) {
		return fmt.Errorf("treebin: subtrees of %d and %d entries are out of balance", a-1, b-1)
	}
	return errors.Join(t.child[left].Check(), t.child[right].Check())
}
