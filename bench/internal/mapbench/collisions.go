package mapbench

import (
	"cmp"
	"io"
	"math"
	"slices"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
	"github.com/concurrent/concurrent/chm"
)

// Collisions has chm alone, since no peer lets its hash be replaced.
var Collisions = measure.Suite{
	Name:       "collisions",
	About:      "look-ups under a constant hash, by size",
	Shapes:     []string{intInt.name, stringPtr.name, structPtr.name},
	Contenders: []string{subject},
	Plan: func(o measure.Options) []measure.Trial {
		byFields := func(a, b objectKey) int {
			return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.namespace, b.namespace))
		}
		return slices.Concat(planCollisions(intInt, nil, o), planCollisions(stringPtr, nil, o), planCollisions(structPtr, byFields, o))
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		table := report.NewTable("Load when every key has the same hash (struct keys have a Compare)", "cell", "ns", "ns over log2(size)")
		for _, cell := range r.Cells {
			ns := r.Median(cell, subject, measure.NsPerOp)
			table.Add(cell.String(), report.Number(ns), report.Number(ns/max(1, math.Log2(float64(cell.Size)))))
		}
		table.Print(w)
	},
}

func planCollisions[K, V comparable](s shape[K, V], compare func(a, b K) int, o measure.Options) (trials []measure.Trial) {
	if !measure.Allows(o.Shapes, s.name) {
		return nil
	}
	for _, size := range measure.Or(o.Sizes, 10, 100, 1_000, 10_000, 100_000) {
		setUp := func(string) lookup[K] {
			m := chm.NewHashed[K, V](chm.Hasher[K]{Hash: func(K, uint64) uint64 { return 0 }, Compare: compare})
			for i := range size {
				m.Store(s.key(i), s.value(i))
			}
			return func(keys []K) (found int) {
				for _, key := range keys {
					_, ok := m.Load(key)
					found += one(ok)
				}
				return found
			}
		}
		cell := measure.Cell{Workload: "collisions", Shape: s.name, Size: size}
		trials = append(trials, measure.Single(cell, []string{subject}, cmp.Or(o.Rounds, 3), func() func(string) (measure.Reading, error) {
			return timeLookups(cmp.Or(o.Span, 20*time.Millisecond), s.uniform(0, size), setUp)
		}))
	}
	return trials
}
