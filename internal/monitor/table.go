package monitor

import (
	"maps"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

const (
	shardBits = 7
	cacheLine = 128
)

// shard is one part of the side table, which leads from a mark word to its
// monitor. The collector allows no word that is sometimes a pointer.
type shard struct {
	mu     seam.Mutex
	first  seam.Pointer[Monitor]     // changed under mu; most shards never have a second
	others map[*seam.Uint64]*Monitor // guarded by mu; nil when empty

	spinner park.Spinner
	// No protocol depends on these, so they bypass the seam.
	inflations, deflations atomic.Uint64

	_ [cacheLine]byte
}

var shards [1 << shardBits]shard

// addressOf is stable for a word that may enter the table, and so is on the heap.
func addressOf(word *seam.Uint64) uintptr { return uintptr(unsafe.Pointer(word)) }

// Scatter hashes an address into the high bits.
func Scatter(address uintptr) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return uint64(address) * goldenRatio
}

func shardOf(word *seam.Uint64) *shard {
	if seam.Scheduled {
		return &shards[0] // addresses differ from run to run
	}
	return &shards[Scatter(addressOf(word))>>(64-shardBits)]
}

func (s *shard) find(word *seam.Uint64) *Monitor {
	if m := s.findFirst(word); m != nil {
		return m
	}
	return s.others[word]
}

// findFirst needs no lock, since a monitor never serves another word.
func (s *shard) findFirst(word *seam.Uint64) *Monitor {
	if m := s.first.Load(); m != nil && m.word == word {
		return m
	}
	return nil
}

func (s *shard) add(m *Monitor) {
	switch {
	case s.first.Load() == nil:
		s.first.Store(m)
	case s.others == nil:
		s.others = map[*seam.Uint64]*Monitor{m.word: m}
	default:
		s.others[m.word] = m
	}
}

func (s *shard) remove(m *Monitor) {
	if s.first.Load() == m {
		s.first.Store(nil)
	} else if delete(s.others, m.word); len(s.others) == 0 {
		s.others = nil // a map never shrinks
	}
}

// Inflate returns the word's monitor and pins it: it stays in the table until
// the matching Unpin. If there is none, it lists own, or else a new one.
func Inflate(word *seam.Uint64, subject Subject, own *Monitor) *Monitor {
	s := shardOf(word)
	if m := s.findFirst(word); m != nil && m.addPinAbove(0, 1) {
		return m
	}
	s.mu.Lock()
	m := s.find(word)
	if m == nil {
		pathInflate.Hit()
		if m = own; m == nil {
			m = new(Monitor)
		}
		if m.word == nil {
			m.word, m.subject, m.shard = word, subject, s
		}
		s.add(m)
		s.inflations.Add(1)
		word.Or(MarkInflated)
	}
	m.pins.Add(1)
	s.mu.Unlock()
	return m
}

// Unpin lets go of the monitor. The last goroutine out deflates it. An entrant
// that finds no pin takes the same lock, so it keeps this monitor alive or makes
// a new one.
func (m *Monitor) Unpin() {
	if m.addPinAbove(1, -1) {
		return
	}
	s := m.shard
	s.mu.Lock()
	if m.pins.Add(-1) == 0 {
		pathDeflate.Hit()
		m.word.And(^(MarkInflated | MarkWake))
		s.remove(m)
		s.deflations.Add(1)
	}
	s.mu.Unlock()
}

// addPinAbove changes the count of pins with no lock, if that is above least.
func (m *Monitor) addPinAbove(least, delta int32) bool {
	pins := m.pins.Load()
	return pins > least && m.pins.CompareAndSwap(pins, pins+delta)
}

// Find returns the word's monitor, unpinned, or nil.
func Find(word *seam.Uint64) *Monitor {
	s := shardOf(word)
	m := s.findFirst(word)
	if m == nil {
		s.mu.Lock()
		m = s.find(word)
		s.mu.Unlock()
	}
	return m
}

func allMonitors() []*Monitor {
	var all []*Monitor
	for i := range shards {
		s := &shards[i]
		s.mu.Lock()
		if m := s.first.Load(); m != nil {
			all = append(all, m)
		}
		all = slices.AppendSeq(all, maps.Values(s.others))
		s.mu.Unlock()
	}
	return all
}
