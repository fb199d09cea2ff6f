//go:build chm_sched

package scenarios

import (
	"slices"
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

// Elsewhere a store is a Swap, whose result can be checked, and which works through
// a cursor. Store itself goes from lock to unlock without one.
func TestBlindWrites(t *testing.T) {
	for _, s := range []*situation{firstUse, emptyBin, slotReuse, overflow, treeify, grow, splitOverflow, shrink} {
		blind := *s
		blind.actors, blind.bounds = nil, bounds{2, min(s.bounds.twoWriters-1, 2)}
		for _, a := range s.actors {
			ops := slices.Clone(a.ops)
			for i := range ops {
				if ops[i].kind == kindStore {
					ops[i].kind = kindInsert
				}
			}
			if a.lockFree {
				blind.actors = append(blind.actors, a)
			} else if nameOf(ops) != a.name {
				blind.actors = append(blind.actors, writer(ops...))
			}
		}
		t.Run(s.name, func(t *testing.T) {
			exhaustPairs(t, &blind, words)
			exhaustPairs(t, &blind, pairs)
		})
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
