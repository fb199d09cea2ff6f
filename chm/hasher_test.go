//go:build !chm_sched

package chm_test

import (
	"maps"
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
	for _, mask := range []uint64{0, 1, 1023} {
		for fuse, blew := 1, true; blew; fuse += 1 + fuse/scaled(100) {
			left := fuse
			burn := func() {
				if left--; left == 0 {
					panic("from the hasher")
				}
			}
			m := chm.NewHashed[int, int](chm.Hasher[int]{
				Hash:    func(key int, _ uint64) uint64 { burn(); return uint64(key) & mask },
				Compare: func(a, b int) int { burn(); return a - b },
			})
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
