//go:build !chm_sched

package chm_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/monitorcore"
)

// collideWriters holds a bin until another writer has parked on it.
func collideWriters(m *chm.Map[int, int]) {
	var wg sync.WaitGroup
	m.Compute(0, func(int, bool) (int, chm.Op) {
		parks := monitorcore.ReadCounters().Parks
		wg.Go(func() { m.Store(0, 2) })
		for monitorcore.ReadCounters().Parks == parks {
			runtime.Gosched()
		}
		return 1, chm.Update
	})
	wg.Wait()
	m.Store(1, 1) // finishes a resize that was waiting for the busy bin
}

func TestCollidingWritersSpreadASmallTableUnlessItIsPresized(t *testing.T) {
	if testmode.Tiny {
		t.Skip("tiny tables do not spread")
	}
	m := chm.New[int, int]()
	for range limits.SpreadCollisions {
		collideWriters(m)
	}
	assert.Equal(t, limits.MinSharedBins, m.Stats().Bins)

	presized := chm.New[int, int](chm.WithCapacity(2))
	for range limits.SpreadCollisions {
		collideWriters(presized)
	}
	assert.Zero(t, presized.Stats().Grows)
}
