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
		if h := guess(t, hash); h == nil || c.Find(nil, h, key, out) || c.findFromBin(key, out) {
			return loading
		}
	}
}

// findFromBin believes only the bin. It reports false if the caller must start
// again from the root.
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

// loadBatch is about twice the cache misses that a core keeps in flight.
const loadBatch = 32

// LoadMany calls load for each of count keys, which lie stride bytes apart, having
// asked for the memory that it will read. It notes the results in found, unless
// that is nil, and returns how many were true. values is the room for the values.
func (m *Map) LoadMany(keys unsafe.Pointer, count int, stride uintptr, values int, found []bool, load func(i int) bool) (hits int) {
	if values < count || found != nil && len(found) < count {
		panic(fmt.Sprintf("chm: LoadMany: a result slice is shorter than keys: %d keys, %d values, %d found", count, values, len(found)))
	}
	for i := range count {
		if i%loadBatch == 0 && !seam.Scheduled {
			if t := m.root.Load(); t != nil && IsCold(t) {
				prefetch(t, unsafe.Add(keys, uintptr(i)*stride), min(loadBatch, count-i), stride)
			}
		}
		ok := load(i)
		if found != nil {
			found[i] = ok
		}
		if ok {
			hits++
		}
	}
	return hits
}

// prefetch touches what searching for some keys will read, a level at a time. No
// load in a pass depends on another, so their misses overlap.
func prefetch(t *Table, keys unsafe.Pointer, count int, stride uintptr) {
	var hashes [loadBatch]uint64
	for i := range count {
		hashes[i] = t.Shared.Hash(unsafe.Add(keys, uintptr(i)*stride))
	}
	var heads [loadBatch]*bin.Head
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
