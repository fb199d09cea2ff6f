package monitorcore

import "github.com/concurrent/concurrent/internal/seam"

// Counters are totals for every lock in the process, the bins of maps
// included. Only slow paths count.
type Counters struct {
	Inflations uint64 // monitors made
	Deflations uint64 // monitors retired
	SpinsWon   uint64 // contended acquisitions that spinning won
	Parks      uint64 // times that a goroutine went to sleep
}

// ReadCounters returns the totals so far. They are exact when no lock is in use.
func ReadCounters() Counters {
	var c Counters
	for i := range shards {
		s := &shards[i]
		c.Deflations += s.deflations.Load() // first, so that it never passes Inflations
		c.Inflations += s.inflations.Load()
		c.SpinsWon += s.spinsWon.Load()
		c.Parks += s.parks.Load()
	}
	return c
}

// The rare paths, which tests assert that they reach.
var (
	pathSpinWon        = seam.NewPath("lock: spin won")
	pathInflate        = seam.NewPath("lock: inflate")
	pathDeflate        = seam.NewPath("lock: deflate")
	pathPark           = seam.NewPath("lock: park")
	pathReserve        = seam.NewPath("lock: starving waiter reserves")
	pathCancel         = seam.NewPath("lock: waiter cancels")
	pathCancelReserved = seam.NewPath("lock: waiter cancels its reservation")
	pathPassOn         = seam.NewPath("lock: wake-up passed on")
	pathWakeDeflated   = seam.NewPath("lock: waker finds the monitor deflated")
)
