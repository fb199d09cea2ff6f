//go:build !chm_sched

package seam

import "time"

// Spin burns about one processor cycle for each step, and touches no memory.
//
//go:noinline
func Spin(steps int) {
	for range steps {
	}
}

var start = time.Now()

// Now reads a monotonic clock. Inside a synctest bubble it is the fake one, so
// only policy may depend on it.
func Now() time.Duration { return time.Since(start) }
