package chm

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

// add changes the count. While there are no stripes it returns the new total
// and 0, and afterwards the number of stripes.
func (c *counter) add(delta int) (total, stripes int) {
	all := c.stripes.Load()
	if all == nil {
		old := c.base.Load()
		if c.base.CompareAndSwap(old, old+int64(delta)) {
			return int(old) + delta, 0
		}
		all = c.stripe()
	}
	// Goroutines started together have consecutive ids, and so distinct stripes.
	(*all)[int(seam.GoID())&(len(*all)-1)].count.Add(int64(delta))
	return 0, len(*all)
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
