package loads

import (
	"iter"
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

// shard is a chained hash table that fills one cache line.
type shard struct {
	mu seam.Mutex
	// count may be read without mu, which spares a write to an idle shard.
	count   seam.Uint64
	inline  [inlineChains]*Load
	outline *[]*Load // the chains, while there are too many loads for inline
	_       [8]byte
}

const (
	inlineChains = 4
	// A shard's chains double at maxLoadFactor loads each, and halve at a quarter of that.
	maxLoadFactor = 2
	// shardsPerProc makes a collision between running goroutines rare.
	shardsPerProc = 8
	maxShards     = 256
)

// scramble keeps a weak hash of the user's from crowding one chain. The top byte
// chooses the shard, and the bits below it the chain.
func scramble(hash uint64) uint64 { return hash * 0x9e3779b97f4a7c15 }

func shardOf(shards []shard, hash uint64) *shard {
	return &shards[int(scramble(hash)>>56)&(len(shards)-1)]
}

func (s *shard) chains() []*Load {
	if s.outline != nil {
		return *s.outline
	}
	return s.inline[:]
}

func chainOf(chains []*Load, hash uint64) **Load {
	return &chains[int(scramble(hash)<<8>>33)&(len(chains)-1)]
}

func (s *shard) add(l *Load) {
	count := s.count.Load() + 1
	if n := len(s.chains()); count > uint64(n)*maxLoadFactor {
		s.rechain(2 * n)
	}
	chain := chainOf(s.chains(), l.hash)
	l.shard, l.next, l.listed, *chain = s, *chain, true, l
	seam.Publish(&s.count, count)
}

func (s *shard) remove(l *Load) {
	s.relink(l, l.next)
	count := s.count.Load() - 1
	if s.outline != nil && count < uint64(len(*s.outline))*maxLoadFactor/4 {
		s.rechain(len(*s.outline) / 2)
	}
	seam.Publish(&s.count, count)
}

// replace puts l in the place of old, which has the same key.
func (s *shard) replace(old, l *Load) {
	l.shard, l.next, l.listed = s, old.next, true
	s.relink(old, l)
}

func (s *shard) relink(old, to *Load) {
	link := chainOf(s.chains(), old.hash)
	for *link != old {
		link = &(*link).next
	}
	*link, old.next, old.listed = to, nil, false
}

func (s *shard) rechain(n int) {
	pathRechained.Hit()
	old := s.chains()
	if s.outline = nil; n > inlineChains {
		s.outline = new(make([]*Load, n))
	}
	for i, l := range old {
		for old[i] = nil; l != nil; {
			chain := chainOf(s.chains(), l.hash)
			l.next, *chain, l = *chain, l, l.next
		}
	}
}

// lockShard locks the shard that takes a new load.
func (t *Table) lockShard(hash uint64) *shard {
	shards := t.spread.Load()
	if shards == nil {
		if t.first.mu.TryLock() {
			return &t.first
		}
		pathSpread.Hit()
		n := min(1<<bits.Len(uint(seam.Procs()*shardsPerProc-1)), maxShards)
		t.spread.CompareAndSwap(nil, new(make([]shard, n)))
		shards = t.spread.Load()
	}
	s := shardOf(*shards, hash)
	s.mu.Lock()
	return s
}

// Busy reports whether a key with that hash may be loading. If not, every load of
// such a key that began before the call has stored its value, or never will.
func (t *Table) Busy(hash uint64) bool {
	var buffer [1]*Load
	return !t.Idle(hash) && len(t.candidates(hash, buffer[:0])) > 0
}

// Idle is a cheaper opposite of Busy, which other hashes can make false.
func (t *Table) Idle(hash uint64) bool {
	shards := t.spread.Load()
	return t.first.count.Load() == 0 && (shards == nil || shardOf(*shards, hash).count.Load() == 0)
}

// Find returns the load of key, which may be vacant, or nil. It compares keys, and
// so may run user code. The key's bin must be locked.
func (t *Table) Find(hash uint64, key unsafe.Pointer) *Load {
	var buffer [2]*Load
	for _, l := range t.candidates(hash, buffer[:0]) {
		if l.entries.HasKey(l.Entry, key) {
			return l
		}
	}
	return nil
}

// candidates appends the loads with that hash.
func (t *Table) candidates(hash uint64, found []*Load) []*Load {
	found = t.first.candidates(hash, found)
	if shards := t.spread.Load(); shards != nil {
		found = shardOf(*shards, hash).candidates(hash, found)
	}
	return found
}

func (s *shard) candidates(hash uint64, found []*Load) []*Load {
	if s.count.Load() == 0 {
		return found
	}
	s.mu.Lock()
	for l := *chainOf(s.chains(), hash); l != nil; l = l.next {
		if l.hash == hash {
			found = append(found, l.share())
		}
	}
	s.mu.Unlock()
	return found
}

// all yields each load, with its shard locked. No key comes twice: one that is in
// first was there before any of its loads went to spread, which comes earlier here.
func (t *Table) all() iter.Seq[*Load] {
	return func(yield func(*Load) bool) {
		if shards := t.spread.Load(); shards != nil {
			for i := range *shards {
				if !(*shards)[i].each(yield) {
					return
				}
			}
		}
		t.first.each(yield)
	}
}

func (s *shard) each(yield func(*Load) bool) bool {
	if s.count.Load() == 0 {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.chains() {
		for ; l != nil; l = l.next {
			if !yield(l) {
				return false
			}
		}
	}
	return true
}

// Running returns the loads that are running.
func (t *Table) Running() (running []*Load) {
	for l := range t.all() {
		if l.running {
			running = append(running, l.share())
		}
	}
	return running
}

// Retire wakes the writers that wait, once a Clear has made the table obsolete.
// Its loads run on for their callers.
func (t *Table) Retire() {
	var woken Woken
	for l := range t.all() {
		if q := l.queue; q != nil {
			q.dismissWriters(&woken, nil)
		}
	}
	woken.Wake()
}
