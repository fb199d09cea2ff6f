package engine

import (
	"fmt"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/seam"
)

// Find copies key's entry to out, and reports whether there is one. It takes no
// lock. If it reports false, out may hold anything.
func (m *Map) Find(types bin.Types, key, out unsafe.Pointer) bool {
	var c Cursor
	m.find(&c, types, key, out, Ignore)
	return c.Entry != nil
}

// find is the full search. Unless policy is Ignore, it also reports whether a load
// of the key may be running.
func (m *Map) find(c *Cursor, types bin.Types, key, out unsafe.Pointer, policy Policy) (loading bool) {
	for {
		t := m.root.Load()
		if t == nil {
			m.CheckKey(types, key)
			return false
		}
		hash := t.Shared.Hash(key)
		c.m, c.Hash = m, hash
		c.aim(t)
		// The loads come before the bin. A load stores its value and then leaves
		// them, so in the other order it could slip between the two.
		loading = policy != Ignore && t.Shared.gen.loads.Load() != nil && c.mayBeLoading()
		if c.findFromBin(key, out) {
			return loading
		}
	}
}

// findFromBin searches the bin of c.Hash, wherever a resize has taken it. It reports
// false if the caller must start again from the root.
func (c *Cursor) findFromBin(key, out unsafe.Pointer) bool {
	for {
		b := c.table.Bin(c.Hash)
		h := b.Load()
		if h == nil {
			return true
		}
		if node := c.table.Forwarded(h); node != nil {
			next := node.Next()
			if next == nil {
				return false
			}
			followedForward.Hit()
			c.aim(next)
		} else if c.Find(b, h, key, out) {
			return true
		}
	}
}

// PrefetchLen is about twice the cache misses that a core keeps in flight.
const PrefetchLen = 32

// CheckRoom panics unless LoadMany has room for its results.
func CheckRoom(keys, values int, found []bool) {
	if values < keys || found != nil && len(found) < keys {
		panic(fmt.Sprintf("chm: LoadMany: a result slice is shorter than keys: %d keys, %d values, %d found", keys, values, len(found)))
	}
}

// Prefetch touches what searching will read, for the next PrefetchLen of the keys
// from one index up to another. They lie stride bytes apart. It goes a level at a
// time: no load in a pass depends on another, so their misses overlap.
func (m *Map) Prefetch(keys unsafe.Pointer, stride uintptr, from, to int) {
	if seam.Scheduled {
		return
	}
	t, count := m.root.Load(), min(to-from, PrefetchLen)
	if t == nil || !IsCold(t) {
		return
	}
	var hashes [PrefetchLen]uint64
	for i := range count {
		hashes[i] = t.Shared.Hash(unsafe.Add(keys, uintptr(from+i)*stride))
	}
	var heads [PrefetchLen]*bin.Head
	for i, hash := range hashes[:count] {
		if slab := Slab(t, hash); slab != nil {
			heads[i] = bin.HeadAt(slab, hash%limits.SlabBins, t.Shared.Layout.HeadSize)
			bin.FirstLook(heads[i])
			bin.Warm(heads[i], t.Shared.Layout.HeadSize)
		}
	}
	for i, h := range heads[:count] {
		if h != nil && !bin.Confines(bin.FirstLook(h), t.Shared.Level, bin.TagOf(hashes[i])) {
			if next := bin.Next(&h.Node); next != nil {
				bin.TagsOf(next)
			}
		}
	}
}
