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
	// thin holds a load that no other goroutine has looked at, and which can so begin
	// and end with one CAS each. Whoever would look at it moves it to the chains.
	thin seam.Pointer[Load]
	// count is of the chains. It may be read without mu, so an idle shard is not written.
	count   seam.Uint64
	mu      seam.Mutex
	inline  [inlineChains]*Load
	outline *[]*Load // the chains, while there are too many loads for inline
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

// idle looks in the order in which a load moves, so it cannot miss one.
func (s *shard) idle() bool { return s.thin.Load() == nil && s.count.Load() == 0 }

// lockAll locks s, with every load that was in it now in its chains.
func (s *shard) lockAll() {
	s.mu.Lock()
	if s.thin.Load() == nil {
		return
	}
	count := s.count.Load()
	seam.Publish(&s.count, count+1) // before thin is empty, for idle
	if l := s.thin.Swap(nil); l != nil {
		s.link(l)
	} else {
		seam.Publish(&s.count, count)
	}
}

// link adds a load that has been counted.
func (s *shard) link(l *Load) {
	if n := len(s.chains()); s.count.Load() > uint64(n)*maxLoadFactor {
		s.rechain(2 * n)
	}
	chain := chainOf(s.chains(), l.hash)
	l.next, l.listed, *chain = *chain, true, l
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

func (t *Table) add(l *Load) {
	s, shards := &t.first, t.spread.Load()
	if shards != nil {
		s = shardOf(*shards, l.hash)
	}
	if l.shard = s; s.thin.CompareAndSwap(nil, l) {
		return
	}
	if shards != nil {
		s.mu.Lock()
	} else if !s.mu.TryLock() {
		pathSpread.Hit()
		n := min(1<<bits.Len(uint(seam.Procs()*shardsPerProc-1)), maxShards)
		t.spread.CompareAndSwap(nil, new(make([]shard, n)))
		t.add(l)
		return
	}
	seam.Publish(&s.count, s.count.Load()+1)
	s.link(l)
	s.mu.Unlock()
}

// busyShards returns the shards in which there may be a load with that hash, or nils.
func (t *Table) busyShards(hash uint64) (busy [2]*shard) {
	if !t.first.idle() {
		busy[0] = &t.first
	}
	if shards := t.spread.Load(); shards != nil && !shardOf(*shards, hash).idle() {
		busy[1] = shardOf(*shards, hash)
	}
	return busy
}

// Busy reports whether a key with that hash may be loading. If not, every load of
// such a key that began before the call has stored its value, or never will.
func (t *Table) Busy(hash uint64) bool {
	var buffer [1]*Load
	return len(t.candidates(hash, buffer[:0])) > 0
}

// Idle is a cheaper opposite of Busy, which other hashes can make false.
func (t *Table) Idle(hash uint64) bool {
	shards := t.spread.Load()
	return t.first.idle() && (shards == nil || shardOf(*shards, hash).idle())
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
	for _, s := range t.busyShards(hash) {
		if s == nil {
			continue
		}
		s.lockAll()
		for l := *chainOf(s.chains(), hash); l != nil; l = l.next {
			if l.hash == hash {
				found = append(found, l.share())
			}
		}
		s.mu.Unlock()
	}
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
	if s.idle() {
		return true
	}
	s.lockAll()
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
