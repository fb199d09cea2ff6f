//go:build !chm_sched

package chm_test

import (
	"bytes"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/limits"
)

func TestEachMapHasItsOwnSeed(t *testing.T) {
	seeds := map[uint64]bool{}
	for range 5 {
		m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(key int, seed uint64) uint64 {
			seeds[seed] = true
			return uint64(key)
		}})
		m.Insert(identities(0, 100))
	}
	assert.Len(t, seeds, 5)
}

// The fuse burns down through every call of the hasher in a fill and a drain:
// those of look-ups, of resizes, and of building and searching trees.
func TestPanicInTheHasherLosesNothing(t *testing.T) {
	const n = limits.MaxChain + 20
	for _, c := range []struct {
		mask           uint64
		equal, compare bool
	}{
		{0, false, true}, {1, false, true}, {1023, false, true},
		{0, true, false}, {1, true, true}, {1023, true, false},
	} {
		for fuse, blew := 1, true; blew; fuse += 1 + fuse/scaled(100) {
			left := fuse
			burn := func() {
				if left--; left == 0 {
					panic("from the hasher")
				}
			}
			hasher := chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 { burn(); return uint64(key) & c.mask }}
			if c.equal {
				hasher.Equal = func(a, b int) bool { burn(); return a == b }
			}
			if c.compare {
				hasher.Compare = func(a, b int) int { burn(); return a - b }
			}
			m := chm.NewHashed[int, int](hasher)
			blew = false
			for i := range 2 * n {
				if panicked := panicOf(func() { tide(m, 0, n)(i) }); panicked != nil {
					require.Equal(t, "from the hasher", panicked)
					blew = true
					spawn(func() { tide(m, 0, n)(i) }).join(t)
					requireContents(t, maps.Collect(identities(max(0, i+1-n), min(i+1, n))), m)
				}
			}
			requireContents(t, nil, m)
		}
	}
}

func TestAbruptExitFromEqualLeavesEveryMethodsMapSound(t *testing.T) {
	writes := maps.Clone(removers)
	for name, set := range setters {
		writes["set by "+name] = set
	}
	for _, n := range []int{2, limits.HeadSlots + 2, limits.MaxChain + 2} {
		for name, write := range writes {
			for _, exit := range abruptExits {
				// The nth call fails, so that some do with the bin locked. The last key is present.
				for fuse, blew := int64(1), true; blew; fuse += 1 + fuse/4 {
					var left atomic.Int64
					m := chm.NewHashed[int, int](chm.Hasher[int]{
						Hash: func(int, uint64) uint64 { return 0 },
						Equal: func(a, b int) bool {
							callIf(left.Add(-1) == 0, exit.leave)
							return a == b
						},
					})
					m.Insert(identities(0, n))
					left.Store(fuse)
					panicked := spawn(func() { write(m, n-1, n-1); write(m, n, n) }).outcome(t)
					if blew = left.Swap(0) <= 0; blew {
						require.Equal(t, exit.value, panicked, name)
					}
					spawn(func() { m.Store(n-1, n-1); m.LoadAndDelete(n) }).join(t)
					requireContents(t, maps.Collect(identities(0, n)), m)
				}
			}
		}
	}
}

func TestBytesHasherGoesByContents(t *testing.T) {
	m := chm.NewHashed[[]byte, int](chm.BytesHasher())
	m.Store(nil, 1)
	assert.Equal(t, both(1, true), both(m.Load([]byte{})), "nil and empty are one key")

	// Each key differs from the others of its length in one byte.
	const longest = 300
	for n := 1; n <= longest; n += 1 + n/16 {
		for i := range n {
			key := make([]byte, n)
			key[i] = 1
			require.Equal(t, both(i, false), both(m.LoadOrStore(key, i)))
			require.Equal(t, both(i, true), both(m.Load(bytes.Clone(key))))
		}
	}
	assert.Less(t, m.Stats().LongestBin, 40)
}

func TestHasherOfSpreadsKeysForManyGoroutines(t *testing.T) {
	const goroutines, n = 4, 2000
	m := chm.NewHashed[path, int](chm.HasherOf[path](pathHasher{}))
	together(t, goroutines, func(int) {
		for i := range n {
			m.Merge(asPath(i), 1, sumOfTwo)
		}
	})
	assert.Equal(t, slices.Repeat([]int{goroutines}, n), slices.Collect(m.Values()))
	assert.Less(t, m.Stats().LongestBin, 40)
}
