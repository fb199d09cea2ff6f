package park

import (
	"sync/atomic"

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

// Spinner adapts the spinning for a lock, or for several, to how it has lately
// paid. No protocol depends on its fields, so they bypass the seam.
type Spinner struct{ failures, overtakes atomic.Int32 }

// AsNewcomer repeats try for a bounded time, and reports whether it succeeded.
//
// Spinners that take turns can keep every processor for a whole time slice,
// while the successor that they woke has none to run on, and so cannot notice
// that it starves. So they soon queue instead, which frees one.
func (s *Spinner) AsNewcomer(try func() bool) bool {
	return (s.overtakes.Load() == 0 || s.overtakes.Add(1) <= 1+maxOvertakes) && s.spin(try)
}

// AsSuccessor is AsNewcomer for a successor. The lock would otherwise lie idle
// while it was woken again.
func (s *Spinner) AsSuccessor(try func() bool) bool { return !testmode.Tiny && (try() || s.spin(try)) }

// successorWoken starts the count of overtakes, from 1.
func (s *Spinner) successorWoken() {
	if !seam.Scheduled && s.overtakes.Load() == 0 {
		s.overtakes.Store(1)
	}
}

// SuccessorRuns ends the count of overtakes.
func (s *Spinner) SuccessorRuns() {
	if s.overtakes.Load() != 0 {
		s.overtakes.Store(0)
	}
}

// spin tries at growing intervals. Each failure shortens the next spin, down to
// one probe, and a success restores it: long holds and single processors soon
// cost next to nothing.
func (s *Spinner) spin(try func() bool) bool {
	failures := s.failures.Load()
	for probe := range probesAfter(failures) {
		seam.Spin(firstPause << min(probe, maxDoublings))
		if try() {
			pathSpinWon.Hit()
			countsOf(seam.GoID()).spinsWon.Add(1)
			if failures != 0 {
				s.failures.Store(0)
			}
			return true
		}
	}
	if failures < maxProbes-1 {
		s.failures.Store(failures + 1)
	}
	return false
}

func probesAfter(failures int32) int32 {
	if testmode.Tiny {
		return 1
	}
	return maxProbes - failures
}
