package monitor

import (
	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/testmode"
)

// Counters are totals for every lock in the process.
type Counters struct{ Inflations, Deflations, SpinsWon, Parks uint64 }

// ReadCounters returns the totals so far. They are exact when no lock is in use.
func ReadCounters() (c Counters) {
	for i := range shards {
		s := &shards[i]
		c.Deflations += s.deflations.Load() // first, so that it never passes Inflations
		c.Inflations += s.inflations.Load()
	}
	c.SpinsWon, c.Parks = park.Totals()
	return c
}

// The rare paths, which tests assert that they reach.
var (
	pathInflate           = testmode.NewPath("lock: inflate")
	pathDeflate           = testmode.NewPath("lock: deflate")
	pathPassOn            = testmode.NewPath("lock: wake-up passed on")
	pathWakeDeflated      = testmode.NewPath("lock: waker finds the monitor deflated")
	pathCancelBeatsUnlock = testmode.NewPath("lock: cancelled waiter gives the lock back")
)
