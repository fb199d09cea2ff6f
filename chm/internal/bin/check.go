package bin

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/limits"
)

// checkLocked panics if a bin that is about to be unlocked is broken.
func (l *Layout) checkLocked(h *Head) {
	// Walking a large tree at every write would take quadratic time.
	if h.Len() <= 4*limits.MaxChain {
		if err := describe(h, l.brokenNodes(h)); err != nil {
			panic(err)
		}
	}
}

// Check checks the bin with that index, which nobody may be writing.
func (s *Scheme) Check(h *Head, index uint64) error {
	l, broken, mark := s.Layout, s.Layout.brokenNodes(h), h.lock.Load()
	broken.unless(!mark.Locked(), "a bin at rest is unlocked")
	broken.unless(mark.Label() == uint64(s.Level)|h.summary(), "the label has the table's level and the overflow's summary")
	broken.unless(uint64(limits.HeadSlots+h.next.Load().len()) <= s.Places(), "the table knows its longest overflow")
	l.each(&h.Node, func(tag uint64, entry unsafe.Pointer) {
		if key := l.Key(entry); l.Keys.Equal(key, key) {
			c := Cursor{Scheme: s, Hash: s.Hash(key), Place: Place{Head: h, Mark: mark}}
			c.search(key)
			broken.unless(c.Hash&(1<<s.Level.hashBits()-1) == index && TagOf(c.Hash) == tag, "a key is in its bin, under its tag")
			broken.unless(c.Entry == entry, "a key is stored once, where a search finds it")
		}
	})
	if err := describe(h, broken); err != nil {
		return fmt.Errorf("bin %d of %d: %w", index, 1<<s.Level.hashBits(), err)
	}
	return nil
}

// promises lists those that a bin breaks.
type promises []string

func (p *promises) unless(kept bool, promise string) {
	if !kept {
		*p = append(*p, promise)
	}
}

// brokenNodes checks what it can without looking at keys, which a user's hasher
// would notice.
func (l *Layout) brokenNodes(h *Head) (broken promises) {
	broken.unless(h.owner.Load() == 0, "no owner outlasts its callback")
	broken.unless(h.HasTree() || h.next.Load().len() < limits.MaxChain, "a long chain becomes a tree")
	for n := &h.Node; n != nil; n = n.next.Load() {
		seen := n.tags()
		if seen.isTree() {
			broken.unless(n == h.next.Load() && n.next.Load() == nil, "a tree is the whole overflow")
			if err := n.root().Load().Check(); err != nil {
				broken.unless(false, err.Error())
			}
			continue
		}
		broken.unless(!l.Spare || seen.free() != 0, "each node has a spare slot")
		for free := seen.free(); free != 0; free = free.rest() {
			broken.unless(reflect.NewAt(l.Slots.Entry(), l.slot(n, free.first())).Elem().IsZero(), "a free slot is cleared")
		}
	}
	return broken
}

func describe(h *Head, broken promises) error {
	if broken == nil {
		return nil
	}
	var chain []Tags
	for n := &h.Node; n != nil; n = n.next.Load() {
		chain = append(chain, n.tags())
	}
	return fmt.Errorf("chm: a bin (mark %#x, tags %#016x) breaks %q", h.lock.Load(), chain, broken)
}
