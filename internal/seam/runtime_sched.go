//go:build chm_sched

package seam

import (
	"math/rand/v2"

	"github.com/concurrent/concurrent/internal/sched"
)

// Rand returns 64 bits, which in a scenario follow from the run's seed.
func Rand() uint64 {
	if sched.Active() {
		return sched.Rand()
	}
	return rand.Uint64()
}

// Yield lets every other thread take a step.
func Yield() { sched.Yield() }

// Procs is the same on every machine, so that a schedule replays anywhere.
func Procs() int { return 2 }
