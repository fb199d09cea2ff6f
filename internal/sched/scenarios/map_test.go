//go:build chm_sched

package scenarios

import (
	"testing"

	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
)

func exhaust(t *testing.T, s *situation, shape shape, preemptions int, actors ...actor) {
	t.Run(shape.name+":"+castName(actors), func(t *testing.T) {
		schedtest.Exhaust(t, preemptions, func() { shape.scenario(s, actors) })
	})
}

// exhaustPairs has every writer meet every actor, itself included.
func exhaustPairs(t *testing.T, s *situation, shape shape) {
	for i, first := range s.actors {
		for _, second := range s.actors[i:] {
			switch {
			case second.lockFree: // readers come first in the list
			case first.lockFree:
				exhaust(t, s, shape, s.bounds.withReader, second, first)
			default:
				exhaust(t, s, shape, s.bounds.twoWriters, second, first)
			}
		}
	}
}

func TestPairs(t *testing.T) {
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			for _, shape := range s.shapes {
				exhaustPairs(t, s, shape)
			}
		})
	}
}

// The map's own hash of a word has probes of its own. These situations do not
// depend on which keys share a bin.
func TestPairsOfScalarKeys(t *testing.T) {
	for _, s := range []*situation{firstUse, slotReuse, grow} {
		t.Run(s.name, func(t *testing.T) { exhaustPairs(t, s, scalars) })
	}
}

// Each schedule draws its own shape, and three or four of the situation's actors.
func TestCrowds(t *testing.T) {
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			schedtest.Sample(t, 10_000, func() {
				actors := make([]actor, 3+sched.Rand()%2)
				for i := range actors {
					actors[i] = draw(s.actors)
				}
				draw(allShapes).scenario(s, actors)
			})
		})
	}
}

func draw[T any](from []T) T { return from[sched.Rand()%uint64(len(from))] }
