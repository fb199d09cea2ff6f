package park

import (
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/concurrent/concurrent/internal/testmode"
)

type counts struct {
	spinsWon, parks atomic.Uint64
	_               cpu.CacheLinePad
}

// stripes keep unrelated locks from sharing a cache line through the counts.
var stripes [64]counts

func countsOf(goroutine int64) *counts { return &stripes[uint64(goroutine)%uint64(len(stripes))] }

// Totals returns how many spins have won a lock, and how many times a goroutine
// has gone to sleep.
func Totals() (spinsWon, parks uint64) {
	for i := range stripes {
		spinsWon += stripes[i].spinsWon.Load()
		parks += stripes[i].parks.Load()
	}
	return spinsWon, parks
}

// The rare paths, which tests assert that they reach.
var (
	pathSpinWon        = testmode.NewPath("lock: spin won")
	pathPark           = testmode.NewPath("lock: park")
	pathStarving       = testmode.NewPath("lock: starving waiter bars newcomers")
	pathCancel         = testmode.NewPath("lock: waiter cancels")
	pathCancelStarving = testmode.NewPath("lock: waiter cancels in starvation mode")

	pathSignal            = testmode.NewPath("lock: signal moves a waiter")
	pathCancelBeatsSignal = testmode.NewPath("lock: timeout beats the signal")
	pathSignalBeatsCancel = testmode.NewPath("lock: signal beats the timeout")
)
