package monitor

import (
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// firstPause is long beside a short critical section, on purpose. Every
	// look at the word takes its cache line from the holder, and a holder left
	// alone runs several times faster than two cores that take turns.
	firstPause = 2048
	// maxDoublings caps a pause at a few microseconds.
	maxDoublings = 3
	// maxProbes keeps a failed spin near the cost of parking and waking a
	// thread.
	maxProbes = 6
	// maxOvertakes is how many spins may begin while a successor waits to run.
	maxOvertakes = 8
)

// SpinFor is a newcomer's try at the lock without parking.
//
// Spinners that take turns can keep every processor for a whole time slice,
// while the successor that they woke has none to run on, and so cannot reserve
// the lock. So they soon queue instead, which frees one.
func SpinFor(word *seam.Uint64, claim uint64) bool {
	s := shardOf(word)
	if word.Load()&MarkReserved != 0 || s.overtakes.Load() > 0 && s.overtakes.Add(1) > 1+maxOvertakes {
		return false
	}
	return s.spin(word, claim, MarkBusy)
}

// successorWoken starts the count of overtakes, from 1.
func (s *shard) successorWoken() {
	if !seam.Scheduled && s.overtakes.Load() == 0 {
		s.overtakes.Store(1)
	}
}

func (s *shard) successorRuns() {
	if s.overtakes.Load() != 0 {
		s.overtakes.Store(0)
	}
}

// spin probes the word at growing intervals. Each failure shortens the shard's
// next spin, down to one probe, and a success restores it: long holds and
// single processors soon cost next to nothing.
func (s *shard) spin(word *seam.Uint64, claim, busy uint64) bool {
	failures := s.spinFailures.Load()
	for probe := range probesAfter(failures) {
		seam.Spin(firstPause << min(probe, maxDoublings))
		if tryClaimUnless(word, claim, busy) {
			pathSpinWon.Hit()
			s.spinsWon.Add(1)
			if failures != 0 {
				s.spinFailures.Store(0)
			}
			return true
		}
	}
	if failures < maxProbes-1 {
		s.spinFailures.Store(failures + 1)
	}
	return false
}

func probesAfter(failures int32) int32 {
	if testmode.Tiny {
		return 1
	}
	return maxProbes - failures
}
