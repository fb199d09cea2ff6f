package chm_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/seam"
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
	if seam.Tiny {
		t.Skip("tiny tables do not spread")
	}
	m := chm.New[int, int]()
	collideWriters(m)
	assert.Equal(t, seam.MinSharedBins, m.Stats().Bins)

	presized := chm.New[int, int](chm.WithCapacity(2))
	collideWriters(presized)
	assert.Zero(t, presized.Stats().Grows)
}

func TestATableGrownForLoadersShrinksWhenTheyFail(t *testing.T) {
	const loaders = 3000
	var m chm.Map[int, int]
	var running, done sync.WaitGroup
	running.Add(loaders)
	fail := make(chan struct{})
	for key := range loaders {
		done.Go(func() {
			_, _, _ = m.LoadOrComputeContext(t.Context(), key, func(context.Context) (int, error) {
				running.Done()
				<-fail
				return 0, errors.New("unavailable")
			})
		})
	}
	running.Wait()
	peak := m.Stats().Bins
	close(fail)
	done.Wait()
	assert.Greater(t, peak, 2*seam.MinSharedBins)
	assert.Less(t, m.Stats().Bins, peak)
	assert.NoError(t, chm.CheckInvariants(&m))
}
