//go:build chm_sched

package seam

import "time"

// Spin does nothing: the scheduler may switch at the next step anyway.
func Spin(int) {}

// Now is a clock that stands still.
func Now() time.Duration { return 0 }
