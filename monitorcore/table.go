package monitorcore

import (
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/concurrent/concurrent/internal/seam"
)

const (
	shardBits = 7
	// roomyShard is the most monitors whose room an empty shard keeps.
	roomyShard = 8
	cacheLine  = 128
)

// shard is one part of the side table, which leads from a mark word to its
// monitor. The collector allows no word that is sometimes a pointer.
type shard struct {
	mu       seam.Mutex
	monitors map[*seam.Uint64]*monitor // guarded by mu
	crowded  bool                      // guarded by mu: monitors outgrew roomyShard

	// Hints and statistics. No protocol depends on them, so they bypass the seam.
	spinFailures                            atomic.Int32
	inflations, deflations, spinsWon, parks atomic.Uint64

	_ [cacheLine]byte
}

var shards [1 << shardBits]shard

// addressOf is stable: unlike a cast, reflect forces the word onto the heap.
func addressOf(word *seam.Uint64) uintptr { return reflect.ValueOf(word).Pointer() }

func addressHash(word *seam.Uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return uint64(addressOf(word)) * goldenRatio
}

func shardOf(word *seam.Uint64) *shard {
	if seam.Scheduled {
		return &shards[0] // addresses differ from run to run
	}
	return &shards[addressHash(word)>>(64-shardBits)]
}

// inflate returns the word's monitor and pins it: it stays in the table until
// the matching unpin. If there is none, it lists own, or else a new one.
func inflate(word *seam.Uint64, k kind, own *monitor) *monitor {
	s := shardOf(word)
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.monitors[word]
	if m == nil {
		pathInflate.Hit()
		if m = own; m == nil {
			m = new(monitor)
		}
		if m.word == nil {
			m.word, m.kind = word, k
		}
		if s.monitors == nil {
			s.monitors = map[*seam.Uint64]*monitor{}
		}
		s.monitors[word] = m
		s.crowded = s.crowded || len(s.monitors) > roomyShard
		s.inflations.Add(1)
		word.Or(markInflated)
	}
	m.pins++
	return m
}

// unpin lets go of the monitor. The last goroutine out deflates it. An entrant
// pins under the same lock, so it keeps this monitor alive or makes a new one.
func (m *monitor) unpin() {
	s := shardOf(m.word)
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.pins--; m.pins > 0 {
		return
	}
	pathDeflate.Hit()
	m.word.And(^(markInflated | MarkWake))
	delete(s.monitors, m.word)
	if s.crowded && len(s.monitors) == 0 {
		s.monitors, s.crowded = nil, false
	}
	s.deflations.Add(1)
}

// findMonitor returns the word's monitor, unpinned, or nil.
func findMonitor(word *seam.Uint64) *monitor {
	s := shardOf(word)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.monitors[word]
}

func allMonitors() []*monitor {
	var all []*monitor
	for i := range shards {
		s := &shards[i]
		s.mu.Lock()
		all = slices.AppendSeq(all, maps.Values(s.monitors))
		s.mu.Unlock()
	}
	return all
}
