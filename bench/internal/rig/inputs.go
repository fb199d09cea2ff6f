package rig

import (
	"math/rand/v2"

	"github.com/concurrent/concurrent/bench/internal/input"
	"github.com/concurrent/concurrent/bench/internal/measure"
)

const (
	// batchOps makes a batch of the fastest look-ups some hundreds of times
	// longer than the call and the clock reading between batches. MixPeriod
	// divides it, so a copy of a key that was stored is never used to look it up.
	batchOps = 2000
	// minOrder is more keys than a branch predictor can learn the outcomes of.
	minOrder = 32 * batchOps
)

// An order is a sequence of keys, each given by its index in the shape's supply.
type order []int

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// ascending is the first n keys.
func ascending(n int) order {
	o := make(order, n)
	for i := range o {
		o[i] = i
	}
	return o
}

// orderLength is a whole number of batches with room for each of n keys. Up to
// a million there is room twice, so that an overwrite does not meet the very
// copy of its key that it stored on the previous lap.
func orderLength(n int) int {
	length := max(minOrder, n, min(2*n, 1<<20))
	return (length + batchOps - 1) / batchOps * batchOps
}

// uniform is a random order that covers the n keys from first, evenly.
func uniform(first, n int) order {
	o := seeded().Perm(orderLength(n))
	for i := range o {
		o[i] = first + o[i]%n
	}
	return o
}

// zipf is a skewed order of the first n keys. Popularity is unrelated to the
// order of insertion, which decides who gets the best slots.
func zipf(n int) order {
	random := seeded()
	byRank, ranks := random.Perm(n), rand.NewZipf(random, 1.01, 1, uint64(n-1))
	o := make(order, orderLength(n))
	for i := range o {
		o[i] = byRank[ranks.Uint64()]
	}
	return o
}

// draw lays keys out in the order of their use. Each is a copy of its own, so
// it shares no memory with a stored key, and reading it misses no cache. A key
// goes with the value that a new map holds for it.
func (f *fixture[K, V]) draw(o order) input.Batch[K, V] {
	b := input.Batch[K, V]{Keys: make([]K, len(o)), Picks: make([]uint8, len(o)), Values: &f.firstValues}
	for i, index := range o {
		b.Keys[i], b.Picks[i] = f.key(index), uint8(index%2)
	}
	return b
}

// alternate sets the picks so that, of the keys at each stride-th place, every
// one takes the two values by turns.
func alternate(picks []uint8, o order, keys, stride int) {
	last := make([]uint8, keys)
	for i := 0; i < len(o); i += stride {
		last[o[i]] ^= 1
		picks[i] = last[o[i]]
	}
}

func part[K, V any](b input.Batch[K, V], from, to int) input.Batch[K, V] {
	b.Keys, b.Picks = b.Keys[from:to], b.Picks[from:to]
	return b
}

// share returns the bounds of one of several nearly equal parts of n.
func share(n, part, parts int) (from, to int) {
	bound := func(part int) int { return part*(n/parts) + min(part, n%parts) }
	return bound(part), bound(part + 1)
}

// laps has each worker go round the keys from a place of its own, a batch at a
// time. No Store writes the value that is already there: a worker has values of
// its own, takes another pair for each lap, and within a lap the picks alternate.
func (f *fixture[K, V]) laps(keys input.Batch[K, V], do func(input.Batch[K, V]) error) measure.Batch {
	type runner struct {
		batch int
		pairs [2][2]V
	}
	batches := len(keys.Keys) / batchOps
	runners := make([]runner, f.workers)
	for i := range runners {
		runners[i] = runner{i * batches / f.workers, [2][2]V{f.pair(2*i + 1), f.pair(2*i + 2)}}
	}
	return func(worker int) (int, error) {
		r := &runners[worker]
		at := r.batch % batches * batchOps
		b := part(keys, at, at+batchOps)
		b.Values = &r.pairs[r.batch/batches%2]
		r.batch++
		return batchOps, do(b)
	}
}

func (s supply[K, V]) pair(i int) [2]V { return [2]V{s.value(2 * i), s.value(2*i + 1)} }
