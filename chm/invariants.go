package chm

import (
	"errors"
	"fmt"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// checkBin panics if the bin that c has locked is broken. It is empty unless the
// build checks invariants.
func (m *Map[K, V]) checkBin(c *cursor) {
	if testmode.Checks && !seam.Scheduled {
		if err := m.verifyBin(c.table, c.hash, c.head, m.config == nil || m.config.hasher.Hash == nil); err != nil {
			panic(err)
		}
	}
}

// verify checks a whole map, which nobody may be writing.
func (m *Map[K, V]) verify() error {
	root := m.root.Load()
	if root == nil {
		return nil
	}
	var errs []error
	entries := 0
	eachHead(root, func(t *table, index uint64, h *head) {
		entries += binLen[K, V](h)
		errs = append(errs, m.verifyBin(t, index, h, true))
		if h.lock.Load().Locked() {
			errs = append(errs, fmt.Errorf("chm: bin %d of %d is locked at rest", index, t.Len()))
		}
	})
	if root.Resize() == nil {
		errs = append(errs, verifyHomes[K, V](root))
	}
	gen := root.Shared.gen
	if h := gen.strays.Load(); h != nil {
		entries += binLen[K, V](h)
	}
	if count := gen.count.sum(); count != entries {
		errs = append(errs, fmt.Errorf("chm: the count is %d, but the bins hold %d entries", count, entries))
	}
	return errors.Join(errs...)
}

// verifyHomes checks that no home outside its bin keeps an entry alive.
func verifyHomes[K comparable, V any](t *table) error {
	for index := uint64(seam.SlabBins); index < uint64(t.Len()); index++ {
		if h := homeOf[K, V](t, index); h != nil && h != t.Bin(index).Load() && h.chainLen() > 0 {
			return describe(t, index, h, []string{"a home that is not in its bin is empty"})
		}
	}
	return nil
}

// verifyBin checks the bin of t at index. With rehash it also checks each key's
// place, which a user's hasher would notice.
func (m *Map[K, V]) verifyBin(t *table, index uint64, h *head, rehash bool) error {
	part := t.Part(index)
	var broken []string
	check := func(ok bool, promise string) {
		if !ok {
			broken = append(broken, promise)
		}
	}
	check(t.Bin(index).Load() == h, "the bin points to its head")
	check(h.meta()&(ownerBits|metaSplitting|metaMarker) == 0, "no flag outlasts its critical section")

	reservations := false
	for n := &h.node; n != nil; n = n.next.Load() {
		seen := n.tags()
		if seen == noSlots {
			if n != &h.node {
				reservations = true
				hash := n.reservation().hash
				check(part.Holds(hash), "a reservation is in its key's bin")
				check(h.meta()&detourOf(tagOf(hash)) != 0, "a reservation has its detour")
			}
			continue
		}
		check(!reservations, "reservations come last")
		check(!t.Shared.spare || seen.free() != 0, "each node has a spare slot")
		for s := seen.used(); s != 0 && n != &h.node; s = s.rest() {
			check(h.meta()&detourOf(seen.at(s.first())) != 0, "an overflow entry has its detour")
		}
		for s := seen.free(); s != 0; s = s.rest() {
			check(isCleared[K, V](n, s.first()), "a free slot is cleared")
		}
	}

	// Walking a large tree at every write would take quadratic time.
	if length := binLen[K, V](h); !h.isTree() {
		check(length <= seam.MaxChain, "a long chain becomes a tree")
	} else if length > 4*seam.MaxChain && h.lock.Load().Locked() {
		return describe(t, part.Index, h, broken)
	} else if err := treeOf[K, V](h).Load().Check(); err != nil {
		check(false, err.Error())
	}
	keys := map[K]bool{}
	eachEntry(h, func(tag uint64, key K, _ V) {
		check(!keys[key], "a key is stored once")
		keys[key] = true
		if rehash {
			hash := hashIn(t, key)
			check(part.Holds(hash) && tagOf(hash) == tag, "a key is in its bin, under its tag")
		}
	})
	return describe(t, part.Index, h, broken)
}

func describe(t *table, index uint64, h *head, broken []string) error {
	if broken == nil {
		return nil
	}
	var chain []tags
	for n := &h.node; n != nil; n = n.next.Load() {
		chain = append(chain, n.tags())
	}
	return fmt.Errorf("chm: bin %d of %d (meta %#x, tags %#016x) breaks %q", index, t.Len(), h.meta(), chain, broken)
}
