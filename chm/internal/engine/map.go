package engine

import (
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/typecache"
)

// Map is a map of any types. The zero Map is empty. It does not know its types
// until the first write, so every call that may be that write brings them.
type Map struct {
	root           seam.Pointer[Table] // nil while the map is empty and has no capacity
	config         *config             // nil for the defaults
	grows, shrinks seam.Uint32
}

// Root returns the current table, or nil. It is generic so that it inlines anywhere.
func Root[P *Map](m P) *Table { return (*Map)(m).root.Load() }

// config is fixed before the map is shared.
type config struct {
	layout   *bin.Layout
	minBins  int // 0 if no capacity was given
	growOnly bool
}

// Configure sets up a new map. A nil keys means that they are compared with ==.
func (m *Map) Configure(types bin.Types, keys *keyhash.Keys, capacity int, growOnly bool) {
	m.config = &config{growOnly: growOnly}
	if keys == nil {
		m.config.layout = layoutOf(types)
	} else {
		m.config.layout = layoutOf(types).WithKeys(keys)
	}
	if capacity > 0 {
		m.config.minBins = binsFor(m.config.layout, capacity)
	}
	m.Clear()
}

func (m *Map) minBins() int {
	if m.config == nil {
		return 1
	}
	return max(m.config.minBins, 1)
}

var layouts typecache.Cache[bin.Layout]

// layoutOf returns the layout in which keys follow ==, if they have it.
func layoutOf(types bin.Types) *bin.Layout {
	return layouts.Get(types.Entry(), func(entry reflect.Type) *bin.Layout {
		l := bin.NewLayout(types, (*bin.TypesOf[unsafe.Pointer, First])(nil))
		if key := entry.Field(1).Type; key.Comparable() {
			return l.WithKeys(keyhash.For(key))
		}
		return l
	})
}

// Layout returns the layout of m's entries.
func (m *Map) Layout(types bin.Types) *bin.Layout {
	if m.config != nil {
		return m.config.layout
	}
	l := layoutOf(types)
	if l.Keys.Hash == nil {
		panic("chm: a HashedMap whose keys are not comparable must come from NewHashed")
	}
	return l
}

// CheckKey panics if key holds a value that is not comparable. It stands in for
// hashing the key where there is no table.
func (m *Map) CheckKey(types bin.Types, key unsafe.Pointer) { m.Layout(types).Keys.Check(key) }

// rootOrNew returns the root table, making one for the first write.
func (m *Map) rootOrNew(types bin.Types) *Table {
	for {
		if t := m.root.Load(); t != nil {
			return t
		}
		if t := newGeneration(m.Layout(types), 1, seam.Rand()); m.root.CompareAndSwap(nil, t) {
			return t
		}
		lostFirstUse.Hit()
	}
}

// Clear ends the generation, unless it is quicker to empty its only head.
func (m *Map) Clear() {
	old, bins := m.root.Load(), m.minBins()
	if bins == 1 && (old == nil || old.Len() == 1 && m.clearHead(old)) {
		return
	}
	t, writers := successorForWriters(old, bins)
	if t == nil && bins > 1 {
		t = newGeneration(m.config.layout, bins, seam.Rand())
	}
	if old = m.root.Swap(t); old != nil {
		old.Shared.gen.detachLoads()
	}
	writers.Wake()
}

// clearHead empties a table of one bin, so that a small map that is cleared and
// used again makes no garbage. It reports false, and never waits, if the head is busy
// or is not all that the generation has. A load begins, and the table for NaN keys is
// made, only under the bin's lock, so neither can happen meanwhile.
func (m *Map) clearHead(t *Table) bool {
	gen, h, c := t.Shared.gen, t.Bin(0).Load(), Cursor{m: m}
	if c.aim(t); h == nil || !c.TryLock(h) {
		return false
	}
	if gen.loads.Load() != nil || gen.nanKeys.Load() != nil || bin.Next(&h.Node) != nil {
		c.Unlock()
		return false
	}
	clearedHead.Hit()
	c.commit(-c.EmptyHead())
	return true
}

// Len returns the number of entries.
func (m *Map) Len() int {
	if t := m.root.Load(); t != nil {
		return t.Shared.gen.count.sum()
	}
	return 0
}

// CloneInto gives a new map m's options and the entries that a Scanner shows.
func (m *Map) CloneInto(clone *Map) {
	clone.config = m.config
	from := m.root.Load()
	if from == nil {
		return
	}
	l := from.Shared.Layout
	// With the same seed, the copy's bins are filled in order.
	t := newGeneration(l, max(binsFor(l, from.Shared.gen.count.sum()), m.minBins()), from.Shared.Seed)
	clone.root.Store(t)
	// The atomic write at the end publishes the plain ones, as any write's unlock does.
	defer t.Shared.gen.count.add(0)
	m.scan(from, func(entry unsafe.Pointer) {
		if t.Resize() != nil || !initEntry(t, entry) {
			clone.Store(l.Entries, l.Key(entry), entry)
		}
	})
}
