package monitor

import "github.com/concurrent/concurrent/internal/testmode"

// Counters are totals for every mark word in the process.
type Counters struct{ Inflations, Deflations, SpinsWon, Parks uint64 }

// ReadCounters returns the totals so far. They are exact when no lock is in use.
func ReadCounters() (c Counters) {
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
	pathSpinWon        = testmode.NewPath("lock: spin won")
	pathInflate        = testmode.NewPath("lock: inflate")
	pathDeflate        = testmode.NewPath("lock: deflate")
	pathPark           = testmode.NewPath("lock: park")
	pathReserve        = testmode.NewPath("lock: starving waiter reserves")
	pathCancel         = testmode.NewPath("lock: waiter cancels")
	pathCancelReserved = testmode.NewPath("lock: waiter cancels its share of a reservation")
	pathPassOn         = testmode.NewPath("lock: wake-up passed on")
	pathWakeDeflated   = testmode.NewPath("lock: waker finds the monitor deflated")

	pathSignal            = testmode.NewPath("lock: signal moves a waiter")
	pathWaitCancelled     = testmode.NewPath("lock: timeout beats the signal")
	pathSignalBeatsCancel = testmode.NewPath("lock: signal beats the timeout")
)
