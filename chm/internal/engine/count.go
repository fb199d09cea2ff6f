package engine

import (
	"math/bits"

	"github.com/concurrent/concurrent/internal/seam"
)

const (
	cacheLine      = 64
	stripesPerProc = 4
	maxStripes     = 256
)

// counter counts entries: in one word until two writers collide on it, and from
// then on in stripes, a cache line each, chosen by goroutine.
type counter struct {
	base    seam.Int64
	stripes seam.Pointer[[]stripe]
}

type stripe struct {
	count seam.Int64
	_     [cacheLine - 8]byte
}

func (c *counter) add(delta int) {
	if _, ok := c.addAlone(delta); !ok {
		c.addStriped(delta)
	}
}

// addAlone changes the count and returns it, unless there are other writers.
func (c *counter) addAlone(delta int) (total int, ok bool) {
	old := c.base.Load()
	return int(old) + delta, c.stripes.Load() == nil && c.base.CompareAndSwap(old, old+int64(delta))
}

// addStriped changes the count, and returns the number of stripes.
func (c *counter) addStriped(delta int) (stripes int) {
	all := c.stripes.Load()
	if all == nil {
		all = c.stripe()
	}
	// Goroutines started together have consecutive ids, and so distinct stripes.
	(*all)[int(seam.GoID())&(len(*all)-1)].count.Add(int64(delta))
	return len(*all)
}

func (c *counter) stripe() *[]stripe {
	countStriped.Hit()
	all := make([]stripe, min(ceilPow2(stripesPerProc*seam.Procs()), maxStripes))
	c.stripes.CompareAndSwap(nil, &all)
	return c.stripes.Load()
}

// sum is clamped because a delete may be counted before the insert it undoes.
func (c *counter) sum() int {
	total := c.base.Load()
	if all := c.stripes.Load(); all != nil {
		for i := range *all {
			total += (*all)[i].count.Load()
		}
	}
	return int(max(total, 0))
}

func ceilPow2(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }
