//go:build chm_sched

package seam

import (
	"github.com/petermattis/goid"

	"github.com/concurrent/concurrent/internal/sched"
)

// setupID is the id of a scenario's setup and final checks. No thread has it.
const setupID = 1000

// GoID returns the calling thread's number in a scenario, and the goroutine's
// id outside one.
func GoID() int64 {
	switch {
	case !sched.Active():
		return goid.Get()
	case sched.ThreadID() == 0:
		return setupID
	default:
		return int64(sched.ThreadID())
	}
}
