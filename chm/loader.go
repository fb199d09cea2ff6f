package chm

import (
	"context"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/forwarding"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/seam"
)

// LoadOrCompute returns the value for key. If there is none, it calls f, stores
// the result and returns it with loaded false.
//
// f runs with no lock held, and for one key only one f runs at a time. Other
// callers and writers of that key wait for it; readers, other keys and Clear do
// not. f may use the map for other keys. If it writes its own key, that call
// panics; as with locks, loaders in different goroutines must not wait for each
// other in a cycle. If f panics or calls Goexit, nothing is stored, and one of
// the waiting callers runs its own f.
//
// A Clear frees the key at once: the running f's result is returned to its caller
// but not stored, and a later call runs its own f.
func (m *Map[K, V]) LoadOrCompute(key K, f func() V) (actual V, loaded bool) {
	var c cursor
	if actual, loaded = m.inlineFind()(&key, &c, toInsert); !loaded {
		demand(f != nil, "LoadOrCompute: the loader is nil")
		actual, loaded, _ = m.load(forever, &c, key, func(context.Context) (V, error) { return f(), nil })
	}
	return actual, loaded
}

// LoadOrComputeContext is like [Map.LoadOrCompute] for a loader that can fail.
// If f returns an error, or ctx has ended by the time f returns, nothing is
// stored, and the result is the zero value with f's error or else ctx's.
//
// A present key is returned whatever the state of ctx. A caller that is waiting
// for another's loader leaves when its own ctx ends. Inside a synctest bubble, a
// caller whose ctx can end must not wait for a loader outside the bubble.
func (m *Map[K, V]) LoadOrComputeContext(ctx context.Context, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	var c cursor
	if actual, loaded = m.inlineFind()(&key, &c, toInsert); loaded {
		return actual, true, nil
	}
	demand(ctx != nil, "LoadOrComputeContext: the context is nil")
	demand(f != nil, "LoadOrComputeContext: the loader is nil")
	if err := ctx.Err(); err != nil {
		keyhash.Check(key) // an empty map has not hashed it
		return actual, false, err
	}
	return m.load(ctx, &c, key, f)
}

// loader is one running call of a user's loader.
type loader struct {
	// latch is locked from birth until the reservation is gone. A waiter passes
	// through it, so the monitor's argument covers its wake-up.
	latch     binlock.Word
	goroutine int64
}

// await waits until the loader is done.
func (l *loader) await(ctx context.Context) error {
	if l.goroutine == seam.GoID() {
		panic("chm: a loader wrote to its own key, which would deadlock")
	}
	awaitedLoader.Hit()
	if err := l.latch.LockContext(ctx); err != nil {
		return err
	}
	l.latch.Unlock()
	return nil
}

// reservation keeps a key for its loader. It is a node with no slots at the end
// of the key's chain, where readers pass over it and writers find it. It is
// never relinked: whatever moves a bin makes copies that name the same loader.
type reservation struct {
	node
	hash   uint64
	loader *loader
	own    loader // in the first of the copies, to save an allocation
}

// uncounted is how many reservations a bin takes before they count as load.
const uncounted = seam.OverflowSlots

// load reserves a key that c missed, runs f and stores its result.
func (m *Map[K, V]) load(ctx context.Context, c *cursor, key K, f func(context.Context) (V, error)) (actual V, loaded bool, err error) {
	if !c.upgrade() {
		if actual, loaded, err = m.lockContext(ctx, c, key); err != nil {
			return actual, false, err
		}
		if loaded {
			m.release(c)
			return actual, true, nil
		}
	}
	r := newReservation(key, c.hash)
	r.loader = &r.own
	r.own.goroutine = seam.GoID()
	r.own.latch.InitLocked()
	crowding := c.head.reserve(r) > uncounted
	c.head.lock.UnlockAdvance()

	reserved := true
	crowd := &c.table.Shared.gen.crowd
	defer func() {
		if crowding {
			crowd.Add(-1)
		}
		if reserved {
			abandonedLoad.Hit()
			m.relock(c)
			m.unreserve(c, r.loader, 0)
			if crowding {
				m.settle() // the table grew for entries that never came
			}
		}
	}()
	if crowding {
		crowdedLoaders.Hit()
		crowd.Add(1)
		m.resize()
	}

	value, err := f(ctx)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return actual, false, err
	}
	// The reservation has kept the key absent, so there is nothing to search.
	m.relock(c)
	m.insert(c, key, value)
	// A Delete that passed the entry's node too early must not find the
	// reservation gone as well, or it would not wait for this load.
	c.head.advance()
	reserved = false
	m.unreserve(c, r.loader, 1)
	return value, false, nil
}

// relock locks the bin of a reservation, in the generation that has it.
func (m *Map[K, V]) relock(c *cursor) {
	_ = m.lockBin(forever, c)
}

// reserve appends r, and returns how many reservations the chain now has.
func (h *head) reserve(r *reservation) (count int) {
	last := &h.node
	for n := last.next.Load(); n != nil; last, n = n, n.next.Load() {
		if n.tags() == noSlots {
			count++
		}
	}
	h.setMeta(h.meta() | detourOf(tagOf(r.hash)))
	last.next.Store(&r.node)
	return count + 1
}

// unreserve removes l's reservation, unlocks the bin and lets the waiters go.
func (m *Map[K, V]) unreserve(c *cursor, l *loader, delta int) {
	c.head.unlink(func(n *node) bool { return n.tags() == noSlots && n.reservation().loader == l })
	// The latch comes first, since commit may help a resize and so panic.
	l.latch.Unlock()
	m.commit(c, delta)
}

// everyHash is the part that holds all hashes.
var everyHash forwarding.Part

// copyReservations returns copies of the reservations that part holds, from
// node n on, linked in front of rest.
func copyReservations[K comparable](n *node, part forwarding.Part, rest *node) *node {
	for ; n != nil; n = n.next.Load() {
		if n.tags() != noSlots || !part.Holds(n.reservation().hash) {
			continue
		}
		movedReservation.Hit()
		r := n.reservation()
		moved := newReservation(reservedKey[K](r), r.hash)
		moved.loader = r.loader
		seam.InitPointer(&moved.next, rest)
		rest = &moved.node
	}
	return rest
}

// inheritReservations gives the unpublished h the reservations of source that
// part holds.
func inheritReservations[K comparable](h, source *head, part forwarding.Part) {
	copies := copyReservations[K](source.next.Load(), part, nil)
	if copies == nil {
		return
	}
	last := &h.node
	for n := last.next.Load(); n != nil; n = n.next.Load() {
		last = n
	}
	seam.InitPointer(&last.next, copies)
	h.summarize()
}
