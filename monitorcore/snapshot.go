package monitorcore

import (
	"fmt"

	"github.com/concurrent/concurrent/internal/monitor"
)

// State is how a monitor is represented at the moment.
type State int

// The states of a monitor.
const (
	Unlocked State = iota // free, and nobody waits
	Biased                // set aside for one goroutine, or for the first to come
	Thin                  // held, and described by its word alone
	Inflated              // has queues, whether it is held or not
)

// String returns the state's name in lower case.
func (s State) String() string {
	return nameOf(s, "State", "unlocked", "biased", "thin", "inflated")
}

func nameOf[E ~int](value E, typeName string, names ...string) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprintf("%s(%d)", typeName, int(value))
	}
	return names[value]
}

// Snapshot describes a monitor. The fields are read one after another, so they
// agree only if the monitor was at rest.
type Snapshot struct {
	State   State
	Owner   int64 // id of the goroutine that holds the lock or its bias, or 0
	Depth   int   // how many times the owner holds the lock
	Blocked int   // goroutines queued for the lock
	Waiting int   // goroutines waiting to be notified
}

// String returns a line such as "inflated, held by goroutine 7 at depth 2,
// 1 blocked".
func (s Snapshot) String() string {
	text := s.State.String()
	switch {
	case s.Depth > 0 && s.Owner == 0:
		text += ", held"
	case s.Depth > 0:
		text += fmt.Sprintf(", held by goroutine %d at depth %d", s.Owner, s.Depth)
	case s.Owner != 0:
		text += fmt.Sprintf(" toward goroutine %d", s.Owner)
	case s.State == Biased:
		text += " anonymously"
	}
	if s.Blocked > 0 {
		text += fmt.Sprintf(", %d blocked", s.Blocked)
	}
	if s.Waiting > 0 {
		text += fmt.Sprintf(", %d waiting", s.Waiting)
	}
	return text
}

// describe decodes a mark, with its word's monitor if it has one.
func describe(mark uint64, inflated *monitor.Monitor) Snapshot {
	var s Snapshot
	if mark&monitor.MarkHeld != 0 {
		s = Snapshot{State: Thin, Owner: ownerOf(mark), Depth: 1 + int(mark>>reentryShift&reentryBits)}
	}
	if inflated != nil {
		s.State = Inflated
		s.Blocked, s.Waiting = inflated.Lengths()
		if s.Depth > 0 {
			s.Depth += int(inflated.Recursions.Load())
		}
	}
	return s
}
