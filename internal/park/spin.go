package park

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// pause, about half a microsecond, is long beside a short critical section on
	// purpose. Every look at a lock takes its cache line from the holder.
	pause = 2048
	// maxPauses keeps a failed spin near the cost of parking and waking a thread.
	maxPauses = 32
	// A spin that begins within seesawWindow of the last one's win is most likely
	// by the goroutine that lost the lock to it. Two cores that take turns like
	// that run several times slower than one left alone, so such a spin looks only
	// once in seesawPauses.
	seesawWindow = 500 * time.Nanosecond
	seesawPauses = 8
	// A sharer's win turns nobody out, so its next conflict comes later.
	sharedSeesawWindow = 4 * time.Microsecond
	// maxOvertakes is how many spins may begin while a successor waits to run.
	maxOvertakes = 8
)

// Spinner adapts the spinning for a lock, or for several, to how it has lately
// paid.
type Spinner struct {
	failures, overtakes Hint
	wonAt               Hint // the low bits of the clock
}

// AsNewcomer repeats try for a bounded time, and reports whether it succeeded.
//
// Spinners that take turns can keep every processor for a whole time slice,
// while the successor that they woke has none to run on, and so cannot notice
// that it starves. So they soon queue instead, which frees one.
func (s *Spinner) AsNewcomer(shared bool, try func() bool) bool {
	if overtakes := s.overtakes.Load(); overtakes > maxOvertakes {
		return false
	} else if overtakes > 0 {
		s.overtakes.Store(overtakes + 1)
	}
	if shared {
		return s.spin(sharedSeesawWindow, try)
	}
	return s.spin(seesawWindow, try)
}

// AsSuccessor is AsNewcomer for a successor. The lock would otherwise lie idle
// while it was woken again.
func (s *Spinner) AsSuccessor(try func() bool) bool {
	return !testmode.Tiny && (try() || s.spin(seesawWindow, try))
}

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

// spin tries between pauses. Each failure halves the next spin, down to one try,
// and a success restores it: long holds and single processors soon cost next to
// nothing.
func (s *Spinner) spin(window time.Duration, try func() bool) bool {
	failures := s.failures.Load()
	budget, stride := maxPauses>>failures, 1
	if testmode.Tiny {
		budget = 1
	} else if uint32(int32(seam.Now())-s.wonAt.Load()) < uint32(window) {
		stride = min(seesawPauses, budget)
	}
	for range budget / stride {
		seam.Spin(stride * pause)
		now := seam.Now() // before the try, so as not to lengthen the hold
		if try() {
			pathSpinWon.Hit()
			countsOf(seam.GoID()).spinsWon.Add(1)
			s.failures.Store(0)
			s.wonAt.Store(int32(now))
			return true
		}
	}
	if budget > 1 {
		s.failures.Store(failures + 1)
	}
	return false
}
