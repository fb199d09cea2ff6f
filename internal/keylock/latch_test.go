//go:build chm_sched

package keylock

import (
	"testing"

	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
	"github.com/concurrent/concurrent/internal/seam"
)

// A newcomer may have looked at the flag just before the poller set it.
func TestSchedPollerRacesANewcomer(t *testing.T) {
	schedtest.Exhaust(t, 5, func() {
		var (
			l      latch
			inside seam.Int32
		)
		for range 3 {
			sched.Go("visitor", func() {
				if !l.tryLock() {
					l.lockSlow()
				}
				if inside.Add(1) != 1 {
					sched.Failf("two threads hold the latch")
				}
				inside.Add(-1)
				l.unlock()
			})
		}
	})
}
