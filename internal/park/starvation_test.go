//go:build !chm_sched && !chm_tiny

package park

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/seam"
)

func TestRespiteIsAFewTimesTheStarvationMode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			queue List
			mode  StarvationMode
		)
		first, second := ForLock(1, false), ForLock(2, false)
		queue.Append(first)
		assert.False(t, first.WokeStarving())
		time.Sleep(starvationLimit)
		require.True(t, first.WokeStarving() && mode.Begin(&queue))

		queue.Append(second) // too late to be covered
		time.Sleep(starvationLimit)
		require.True(t, mode.EndsWith(first))
		queue.Remove(first)

		time.Sleep(respiteFactor*starvationLimit - 1)
		for range 10 * starvationWakeUps {
			require.True(t, second.WokeStarving())
			require.False(t, mode.Begin(&queue), "the respite was cut short")
		}
		time.Sleep(time.Nanosecond)
		assert.True(t, mode.Begin(&queue))
	})
}

func TestWakeUpsStandInForAClockThatHasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inRespite := StarvationMode{began: seam.Now(), respiteEnd: seam.Now() + 1}
		for mode, want := range map[StarvationMode]int{{}: starvationWakeUps, inRespite: respiteWakeUps} {
			var queue List
			w := ForLock(1, false)
			queue.Append(w)
			for !w.WokeStarving() || !mode.Begin(&queue) {
				require.Less(t, w.wakeUps, want)
			}
			assert.Equal(t, want, w.wakeUps)
		}
	})
}
