package rig

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A spy is a subject that counts the writes that changed nothing.
type spy struct {
	sync.Mutex
	writes, idleWrites int
	skip               int // keys at the start of each batch that a Store loses
}

func (s *spy) loop(stride int) input.Loop[int, int] {
	return func(subject any, b input.Batch[int, int]) (int, int) {
		s.Lock()
		defer s.Unlock()
		m := subject.(map[int]int)
		for i := s.skip; i < len(b.Keys); i += stride {
			value := b.Values[b.Picks[i]]
			if m[b.Keys[i]] == value {
				s.idleWrites++
			}
			m[b.Keys[i]] = value
			s.writes++
		}
		return len(b.Keys), 1
	}
}

func (s *spy) prepare(cell measure.Cell) turn {
	return ShapeNamed("int-int").prepare(input.Subject[int, int]{
		Makers: map[string]func() any{"map": func() any { return map[int]int{} }},
		Loops: map[string]input.Loop[int, int]{
			"store": s.loop(1),
			"mix":   s.loop(input.MixPeriod),
			"range": func(m any, _ input.Batch[int, int]) (int, int) { return len(m.(map[int]int)), 1 },
		},
	}, Request{cell, time.Millisecond})
}

func TestNoStoreWritesTheValueThatIsThere(t *testing.T) {
	for _, cell := range []measure.Cell{
		{Workload: "overwrite", Size: 7, Goroutines: 2},
		{Workload: "overwrite", Size: LargeSize, Goroutines: 1},
		{Workload: "read90", Size: 3001, Goroutines: 2},
		{Workload: "hot-read90", Size: 100, Goroutines: 2},
	} {
		s := new(spy)
		next := s.prepare(cell)
		for ops := 0; ops < 3*orderLength(cell.Size); {
			reading, err := next()
			require.NoError(t, err)
			ops += reading.Ops
		}
		assert.Greater(t, s.writes, cell.Size, cell)
		assert.Zero(t, s.idleWrites, cell)
	}
}

func TestAMapThatLosesAnEntryIsCaught(t *testing.T) {
	for _, workload := range []string{"range", "fill", "store-new", "memory", "scale", "growth", "gc"} {
		_, err := (&spy{skip: 1}).prepare(measure.Cell{Workload: workload, Size: 10})()
		assert.ErrorContains(t, err, "wrong result", workload)
	}
}
