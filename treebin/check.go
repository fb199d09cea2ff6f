package treebin

import (
	"errors"
	"fmt"
)

// Check reports a broken invariant: of colour, black height, order or length.
// It never calls compare, so where there is one it checks the order of the
// hashes alone.
func (t *Tree[K, V]) Check() error {
	if t.root.isRed() {
		return errors.New("treebin: the root is red")
	}
	if _, err := t.root.blackHeight(); err != nil {
		return err
	}
	var previous *Entry[K, V]
	count := 0
	for e := range t.All {
		if e.serial >= t.serial {
			return fmt.Errorf("treebin: entry %d has a serial number not yet given", count)
		}
		if previous != nil && !t.mayPrecede(previous, e) {
			return fmt.Errorf("treebin: entry %d is out of order: rank %v follows %v", count, e.Rank, previous.Rank)
		}
		previous = e
		count++
	}
	if count != t.length {
		return fmt.Errorf("treebin: the length is %d, but there are %d entries", t.length, count)
	}
	return nil
}

func (t *Tree[K, V]) mayPrecede(a, b *Entry[K, V]) bool {
	if t.compare != nil {
		return a.Rank.Hash <= b.Rank.Hash
	}
	return t.totalOrder(a, b) < 0
}

func (n *node[K, V]) blackHeight() (int, error) {
	if n == nil {
		return 0, nil
	}
	var heights [2]int
	for s, child := range n.child {
		if n.red && child.isRed() {
			return 0, fmt.Errorf("treebin: the red node of rank %v has a red child", n.Rank)
		}
		var err error
		if heights[s], err = child.blackHeight(); err != nil {
			return 0, err
		}
	}
	if heights[left] != heights[right] {
		return 0, fmt.Errorf("treebin: the node of rank %v has black heights %v", n.Rank, heights)
	}
	if n.red {
		return heights[left], nil
	}
	return heights[left] + 1, nil
}
