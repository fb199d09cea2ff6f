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
	// A spin that begins soon after the last one's win means that two cores are
	// taking turns, which is several times slower than one left alone. Such a spin
	// looks only once in seesawPauses.
	seesawPauses = 8
	// maxOvertakes is how many spins may begin while a successor waits to run.
	maxOvertakes = 8
)

// Conflicts says how often two goroutines that use a lock without pause run into
// each other. Its value is how soon after a win the next spin is then expected.
type Conflicts time.Duration

const (
	// Always is for an exclusive lock, whose winner turns the other out at once.
	Always = Conflicts(500 * time.Nanosecond)
	// Seldom is for a shared mode, or for one stripe of several.
	Seldom = Conflicts(4 * time.Microsecond)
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
func (s *Spinner) AsNewcomer(conflicts Conflicts, try func() bool) bool {
	if overtakes := s.overtakes.Load(); overtakes > maxOvertakes {
		return false
	} else if overtakes > 0 {
		s.overtakes.Store(overtakes + 1)
	}
	return s.spin(conflicts, try)
}

// AsSuccessor is AsNewcomer for a successor. The lock would otherwise lie idle
// while it was woken again.
func (s *Spinner) AsSuccessor(try func() bool) bool {
	return !testmode.Tiny && (try() || s.spin(Always, try))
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
func (s *Spinner) spin(conflicts Conflicts, try func() bool) bool {
	failures := s.failures.Load()
	budget, stride := maxPauses>>failures, 1
	if testmode.Tiny {
		budget = 1
	} else if uint32(int32(seam.Now())-s.wonAt.Load()) < uint32(conflicts) {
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
