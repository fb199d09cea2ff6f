package loads

import (
	"errors"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// Entries is what a load needs of its map's type of entry.
type Entries interface {
	// New returns a zero entry.
	New() unsafe.Pointer
	// Clear zeroes an entry.
	Clear(entry unsafe.Pointer)
	// HasKey compares an entry's key with key.
	HasKey(entry, key unsafe.Pointer) bool
	// FormatKey returns an entry's key as text.
	FormatKey(entry unsafe.Pointer) string
}

// ErrAbandoned ends a load that has no result to share: its loader has panicked,
// or has declined to give a value.
var ErrAbandoned = errors.New("loads: abandoned")

// Load is one call of a loader or, once that is over, a vacant place that keeps
// the key for those who have a turn.
type Load struct {
	// Entry has the key from the start, and the value once the loader has returned.
	Entry unsafe.Pointer

	entries   Entries
	hash      uint64
	goroutine int64 // the first caller's
	table     *Table
	shard     *shard
	bubble    seam.Bubble

	// detached is written under the bin's lock as well, so either guards a read.
	detached bool
	listed   bool // it is in the chains of its shard
	running  bool
	// shared is set once another goroutine may have the Load, or its Entry.
	shared bool
	next   *Load
	queue  *queue // nil until somebody waits
}

var idleLoads seam.Pool[Load]

// New returns a load that has yet to begin, with a zero Entry.
func New(entries Entries, hash uint64) *Load {
	l := idleLoads.Get()
	if l.entries != entries {
		l.entries, l.Entry = entries, entries.New()
	}
	l.hash, l.goroutine, l.bubble = hash, seam.GoID(), seam.CurrentBubbleIfCheap()
	return l
}

// Hash returns the hash of the key.
func (l *Load) Hash() uint64 { return l.hash }

// Table returns the table in which l began.
func (l *Load) Table() *Table { return l.table }

// String names the load in a cycle or a dump.
func (l *Load) String() string { return "the load of key " + l.entries.FormatKey(l.Entry) }

// Begin enters l in the table, for the calling goroutine to run. If that goroutine
// has a turn, l takes over its queue. The key's bin must be locked, and Join must
// have been tried with any load that Find gave.
func (t *Table) Begin(l *Load, turn *Turn) {
	l.table, l.running = t, true
	heir := turn.waiter
	if heir == nil {
		t.add(l)
		return
	}
	pathInherited.Hit()
	q := heir.queue
	l.queue, l.shared, l.bubble = q, true, heir.bubble
	q.shard.mu.Lock()
	q.shard.replace(q.load, l)
	q.turns.remove(heir)
	q.load, q.cancelled = l, false
	q.holder.Store(uint64(l.goroutine))
	q.shard.mu.Unlock()
	turn.waiter = nil
	heir.recycle()
}

// Detached reports whether the map must not keep l's value. The key's bin must be locked.
func (l *Load) Detached() bool { return l.detached }

// Detach takes l out of the table, if it is running. The key's bin must be locked.
func (l *Load) Detach() {
	var woken Woken
	s := l.shard
	s.mu.Lock()
	if l.running {
		pathDetached.Hit()
		l.detached = true
		if q := l.queue; q == nil || q.writers.empty() {
			s.remove(l)
		} else {
			// The callers stay with l, so the writers' turns need another queue.
			vacant := l.vacancy()
			s.replace(l, vacant)
			q.moveWriters(vacant, &woken)
		}
	}
	s.mu.Unlock()
	woken.Wake()
}

// vacancy returns a vacant place for l's key, which is in no table yet.
func (l *Load) vacancy() *Load {
	return &Load{Entry: l.Entry, entries: l.entries, hash: l.hash, shared: true}
}

// End ends l, unless it has ended. Without an error, l.Entry has the value, and the
// map has it too if it is to keep it. The caller must wake the result.
func (l *Load) End(err error) (woken Woken) {
	if thin := &l.shard.thin; thin.Load() == l && thin.CompareAndSwap(l, nil) {
		l.running = false
		return woken
	}
	l.shard.mu.Lock()
	if l.running {
		l.end(err, &woken)
	}
	l.shard.mu.Unlock()
	return woken
}

func (l *Load) end(err error, woken *Woken) {
	l.running = false
	if q := l.queue; q != nil {
		q.finish(err, woken)
	} else if l.listed {
		l.shard.remove(l)
	}
}

// share keeps l from being recycled. It writes only once, since Recycle takes no lock.
func (l *Load) share() *Load {
	if !l.shared {
		l.shared = true
	}
	return l
}

// Recycle follows End, for a first caller that has no more use for l.Entry. Others
// find a load only in the table, so one that they have not found is free.
func (l *Load) Recycle() {
	if !l.shared {
		l.entries.Clear(l.Entry)
		l.table, l.shard = nil, nil
		idleLoads.Put(l)
	}
}
