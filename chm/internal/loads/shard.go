package loads

import (
	"math"

	"github.com/concurrent/concurrent/internal/seam"
)

// shard is a chained hash table of loads that fills one cache line.
type shard struct {
	// thin holds a load that no other goroutine has looked at, and which can so begin
	// and end with one CAS each. Whoever would look at it moves it to the chains.
	thin seam.Pointer[Load]
	// summary has at least the bit of each load in the chains. It may be read without
	// mu, so that one slow load does not make the writers of all other keys take that.
	summary seam.Uint64

	mu      seam.Mutex
	count   int // in the chains
	inline  [inlineChains]*Load
	outline *[]*Load // the chains, while there are too many loads for inline
	_       [8]byte
}

const (
	inlineChains = 2
	// A shard's chains double at maxLoadFactor loads each, and halve at a quarter of that.
	maxLoadFactor = 4
	everyBit      = math.MaxUint64
)

// scramble keeps a weak hash of the user's from crowding one chain. From the top,
// 8 bits choose the shard, 6 the bit of the summary, and the rest the chain.
func scramble(hash uint64) uint64 { return hash * 0x9e3779b97f4a7c15 }

func bitOf(hash uint64) uint64 { return 1 << (scramble(hash) >> 50 % 64) }

func (s *shard) chains() []*Load {
	if s.outline != nil {
		return *s.outline
	}
	return s.inline[:]
}

func (s *shard) chain(hash uint64) **Load {
	chains := s.chains()
	return &chains[int(scramble(hash)<<8>>33)&(len(chains)-1)]
}

// all yields the loads in the chains.
func (s *shard) all(yield func(*Load) bool) {
	for _, l := range s.chains() {
		for ; l != nil; l = l.next {
			if !yield(l) {
				return
			}
		}
	}
}

// idle reports that s has no load with any of those bits. It looks in the order in
// which a load moves, so it cannot miss one.
func (s *shard) idle(bits uint64) bool { return s.thin.Load() == nil && s.summary.Load()&bits == 0 }

// inflate moves the thin load, if any, to the chains of a locked shard.
func (s *shard) inflate() {
	if s.thin.Load() == nil {
		return
	}
	// Until the load is ours its hash is not safe to read, so every bit must stand for it.
	summary := s.summary.Load()
	seam.Publish(&s.summary, everyBit)
	if l := s.thin.Swap(nil); l != nil {
		s.link(l, summary)
	} else {
		seam.Publish(&s.summary, summary)
	}
}

// link adds l to the chains, whose summary is given.
func (s *shard) link(l *Load, summary uint64) {
	if s.count++; s.count > len(s.chains())*maxLoadFactor {
		s.rechain(2 * len(s.chains()))
	}
	chain := s.chain(l.hash)
	l.next, l.listed, *chain = *chain, true, l
	seam.Publish(&s.summary, summary|bitOf(l.hash))
}

func (s *shard) remove(l *Load) {
	s.relink(l, l.next)
	if s.count--; s.outline != nil && s.count < len(*s.outline)*maxLoadFactor/4 {
		s.rechain(len(*s.outline) / 2)
	}
	if s.outline == nil { // with few loads it is cheap to be exact
		var summary uint64
		for other := range s.all {
			summary |= bitOf(other.hash)
		}
		seam.Publish(&s.summary, summary)
	}
}

// replace puts l in the place of old, which has the same key.
func (s *shard) replace(old, l *Load) {
	l.shard, l.next, l.listed = s, old.next, true
	s.relink(old, l)
}

func (s *shard) relink(old, to *Load) {
	link := s.chain(old.hash)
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
			chain := s.chain(l.hash)
			l.next, *chain, l = *chain, l, l.next
		}
	}
}
