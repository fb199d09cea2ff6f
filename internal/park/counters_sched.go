//go:build chm_sched

package park

import "github.com/concurrent/concurrent/internal/sched"

// Scenarios wait for a number of parks, counted from the start of their run.
func init() { sched.BeforeRun(func() { clear(stripes[:]) }) }
