package mapbench

import (
	"math/rand/v2"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

const (
	// batchOps makes a batch of the fastest look-ups some hundreds of times
	// longer than the call and the clock reading between batches.
	batchOps = 2000
	// minOrder is more keys than a branch predictor can learn the outcomes of.
	minOrder = 32 * batchOps
	// mixPeriod gives 90% reads. It divides batchOps, so that a copy of a key
	// that was stored is never also used to look it up.
	mixPeriod = 10
	poolSize  = 256
)

// A valuePool holds the values to store, made before the clock starts.
type valuePool[V any] [poolSize]V

func (s shape[K, V]) values() *valuePool[V] {
	var pool valuePool[V]
	for i := range pool {
		pool[i] = s.value(i)
	}
	return &pool
}

// keys returns the first n keys.
func (s shape[K, V]) keys(n int) []K {
	return s.draw(n, func(i int) int { return i })
}

// draw lays keys out in the order of their use. Each is a copy of its own, so
// it shares no memory with a stored key, and reading it misses no cache.
func (s shape[K, V]) draw(n int, index func(position int) int) []K {
	keys := make([]K, n)
	for i := range keys {
		keys[i] = s.key(index(i))
	}
	return keys
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// orderLength is a whole number of batches with room for each of n keys. Up to
// a million there is room twice, so that an overwrite does not meet the very
// copy of its key that it stored on the previous lap.
func orderLength(n int) int {
	length := max(minOrder, n, min(2*n, 1<<20))
	return (length + batchOps - 1) / batchOps * batchOps
}

// uniform returns a random order that covers the n keys from first, evenly.
func (s shape[K, V]) uniform(first, n int) []K {
	order := seeded().Perm(orderLength(n))
	return s.draw(len(order), func(i int) int { return first + order[i]%n })
}

// zipf returns a skewed order of the first n keys. Popularity is unrelated to
// the order of insertion, which decides who gets the best slots.
func (s shape[K, V]) zipf(n int) []K {
	random := seeded()
	byRank, ranks := random.Perm(n), rand.NewZipf(random, 1.01, 1, uint64(n-1))
	return s.draw(orderLength(n), func(int) int { return byRank[ranks.Uint64()] })
}

// spare returns how many keys beyond the first n to use, given the number wanted.
func (s shape[K, V]) spare(n, wanted int) int {
	if s.supply == 0 {
		return wanted
	}
	return min(wanted, s.supply-n)
}

// overBatches has each worker go round order from a place of its own, and
// passes do a batch at a time.
func overBatches[K any](order []K, workers int, do func(keys []K) error) measure.Batch {
	batches := len(order) / batchOps
	// A random start keeps one cell from warming the cache for the next.
	first := rand.IntN(batches)
	done := make([]int, workers)
	return func(worker int) (int, error) {
		at := (first + worker*batches/workers + done[worker]) % batches * batchOps
		done[worker]++
		return batchOps, do(order[at : at+batchOps])
	}
}
