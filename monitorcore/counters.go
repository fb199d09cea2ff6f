package monitorcore

import (
	"sync/atomic"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/testmode"
)

// Counters are totals for every lock in the process, the bins of maps
// included. Only slow paths count.
type Counters struct {
	Inflations uint64 // monitors made; a ReentrantLock or ReadWriteLock needs none
	Deflations uint64 // monitors retired
	SpinsWon   uint64 // contended acquisitions that spinning won
	Parks      uint64 // times that a goroutine went to sleep

	Revocations     uint64 // biases taken away one at a time
	BulkRebiases    uint64 // times that a class let its monitors change their bias
	BulkRevocations uint64 // classes that gave up biasing
}

var revocations, bulkRebiases, bulkRevocations atomic.Uint64

// ReadCounters returns the totals so far. They are exact when no lock is in use.
func ReadCounters() Counters {
	c := monitor.ReadCounters()
	return Counters{
		Inflations: c.Inflations,
		Deflations: c.Deflations,
		SpinsWon:   c.SpinsWon,
		Parks:      c.Parks,

		Revocations:     revocations.Load(),
		BulkRebiases:    bulkRebiases.Load(),
		BulkRevocations: bulkRevocations.Load(),
	}
}

// The rare paths, which tests assert that they reach.
var (
	pathDepthOverflow = testmode.NewPath("lock: depth overflows the word")
	pathHashInflates  = testmode.NewPath("lock: hash inflates")

	pathSlotTable       = testmode.NewPath("readers: a second reader makes the table")
	pathReaderOverflows = testmode.NewPath("readers: both slots are taken")
	pathHoldsOverflow   = testmode.NewPath("readers: another hold overflows")
	pathReaderBacksOut  = testmode.NewPath("readers: a reader sees the claim and backs out")
	pathWriterGivesUp   = testmode.NewPath("readers: the writer gives up waiting for them")

	pathRevokeToUnlocked = testmode.NewPath("bias: revoked to unlocked")
	pathRevokeToThin     = testmode.NewPath("bias: revoked to thin")
	pathRebias           = testmode.NewPath("bias: expired and offered again")
	pathBiasRenewed      = testmode.NewPath("bias: renewed by its holder")
	pathStepCounted      = testmode.NewPath("bias: revoker saw the owner's step")
	pathStepMissed       = testmode.NewPath("bias: revoker missed the owner's step")
)
