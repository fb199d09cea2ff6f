package park

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// glance is the wait before a spin's first try: enough for a short critical
	// section to end.
	glance = 128
	// pause, about half a microsecond, is the wait before each later try. Every
	// look at a lock takes its cache line from the holder.
	pause = 2048
	// maxPauses keeps a failed spin near the cost of parking and waking a thread.
	maxPauses = 32
	// If a lock is won at a glance and fought over again at once, two cores are
	// taking turns at short critical sections, which is several times slower than
	// one left alone. While that lasts, up to seesawSpins spins try only once in
	// seesawPauses. Then the lock has to be won at a glance again.
	seesawPauses, seesawSpins = 8, 16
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
	seesaws             Hint // how many more spins may be long ones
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
	if testmode.Tiny {
		return s.tryAfter(0, try)
	}
	failures := s.failures.Load()
	budget, stride := maxPauses>>failures, 1
	if left := s.seesaws.Load(); left > 0 && uint32(int32(seam.Now())-s.wonAt.Load()) < uint32(conflicts) {
		s.seesaws.Store(left - 1)
		stride = min(seesawPauses, budget)
	} else if s.tryAfter(glance, try) {
		s.seesaws.Store(seesawSpins)
		return true
	} else {
		s.seesaws.Store(0)
	}
	for range budget / stride {
		if s.tryAfter(stride*pause, try) {
			return true
		}
	}
	if budget > 1 {
		s.failures.Store(failures + 1)
	}
	return false
}

func (s *Spinner) tryAfter(steps int, try func() bool) bool {
	seam.Spin(steps)
	now := seam.Now() // before the try, so as not to lengthen the hold
	if !try() {
		return false
	}
	pathSpinWon.Hit()
	countsOf(seam.GoID()).spinsWon.Add(1)
	s.failures.Store(0)
	s.wonAt.Store(int32(now))
	return true
}
