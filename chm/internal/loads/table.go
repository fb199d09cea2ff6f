package loads

import (
	"math/bits"
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// Table holds loads by the hashes of their keys. The zero value is empty.
type Table struct {
	// first takes every load until two goroutines collide on it. Its loads then
	// stay where they are, and new ones go to spread.
	first  shard
	spread seam.Pointer[[]shard]
}

const (
	// shardsPerProc makes a collision between running goroutines rare.
	shardsPerProc = 8
	maxShards     = 256
)

func shardOf(shards []shard, hash uint64) *shard {
	return &shards[int(scramble(hash)>>56)&(len(shards)-1)]
}

// lock locks s, with every load that was in it now in its chains.
func (t *Table) lock(s *shard) {
	if !s.mu.TryLock() {
		if t.spread.Load() == nil {
			pathSpread.Hit()
			n := min(1<<bits.Len(uint(seam.Procs()*shardsPerProc-1)), maxShards)
			t.spread.CompareAndSwap(nil, new(make([]shard, n)))
		}
		s.mu.Lock()
	}
	s.inflate()
}

func (t *Table) add(l *Load) {
	s := &t.first
	if shards := t.spread.Load(); shards != nil {
		s = shardOf(*shards, l.hash)
	}
	if l.shard = s; !s.thin.CompareAndSwap(nil, l) {
		t.lock(s)
		s.link(l, s.summary.Load())
		s.mu.Unlock()
	}
}

// Idle reports, with no lock, that no key with that hash is loading. Every load of
// such a key that began before the call has then stored its value, or never will.
// Loads with other hashes may make it report false.
func (t *Table) Idle(hash uint64) bool {
	shards, bit := t.spread.Load(), bitOf(hash)
	return t.first.idle(bit) && (shards == nil || shardOf(*shards, hash).idle(bit))
}

// withHash calls visit for each load with that hash, with its shard locked, until
// visit returns true. It reports whether that happened.
func (t *Table) withHash(hash uint64, visit func(*Load) bool) (found bool) {
	candidates := [...]*shard{&t.first, nil}
	if shards := t.spread.Load(); shards != nil {
		candidates[1] = shardOf(*shards, hash)
	}
	for _, s := range candidates {
		if found || s == nil || s.idle(bitOf(hash)) {
			continue
		}
		t.lock(s)
		for l := *s.chain(hash); l != nil && !found; l = l.next {
			found = l.hash == hash && visit(l)
		}
		s.mu.Unlock()
	}
	return found
}

// Busy is the opposite of Idle, but loads with other hashes do not count.
func (t *Table) Busy(hash uint64) bool {
	return t.withHash(hash, func(*Load) bool { return true })
}

// Find returns the load of key, which may be vacant, or nil. It compares keys, and
// so may run user code. The key's bin must be locked.
func (t *Table) Find(hash uint64, key unsafe.Pointer) *Load {
	candidates := make([]*Load, 0, 2)
	t.withHash(hash, func(l *Load) bool {
		candidates = append(candidates, l.share())
		return false
	})
	for _, l := range candidates {
		if l.entries.HasKey(l.Entry, key) {
			return l
		}
	}
	return nil
}

// each calls visit for each load, with its shard locked. No key comes twice: a load
// in first began before any load of its key in spread, and spread comes first here.
func (t *Table) each(visit func(*Load)) {
	visitShard := func(s *shard) {
		if !s.idle(everyBit) {
			t.lock(s)
			for l := range s.all {
				visit(l)
			}
			s.mu.Unlock()
		}
	}
	if shards := t.spread.Load(); shards != nil {
		for i := range *shards {
			visitShard(&(*shards)[i])
		}
	}
	visitShard(&t.first)
}

// Running returns the loads that are running.
func (t *Table) Running() (running []*Load) {
	t.each(func(l *Load) {
		if l.running {
			running = append(running, l.share())
		}
	})
	return running
}

// Successor precedes a Clear. If writers wait, it returns a table in which they have
// turns, so that they go before any load that follows the Clear. The caller must put
// that in t's place, with the same hashes, and then wake them.
func (t *Table) Successor() (next *Table, woken Woken) {
	t.each(func(l *Load) {
		if l.queue == nil || l.queue.writers.empty() {
			return
		}
		if next == nil {
			next = new(Table) // it needs no lock until the caller publishes it
		}
		vacant := l.vacancy()
		vacant.shard = &next.first
		next.first.link(vacant, next.first.summary.Load())
		l.queue.moveWriters(vacant, &woken)
	})
	return next, woken
}

// Retire follows the Clear that has made the table obsolete. It wakes the writers
// that came too late for Successor. The loads run on for their callers.
func (t *Table) Retire() {
	var woken Woken
	t.each(func(l *Load) {
		if q := l.queue; q != nil {
			q.dismissWriters(&woken, nil)
		}
	})
	woken.Wake()
}
