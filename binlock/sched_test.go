//go:build chm_sched

package binlock_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
)

func TestMain(m *testing.M) {
	schedtest.Main(m, "lock: spin", "lock: inflate", "lock: deflate", "lock: park", "lock: starving", "lock: waiter", "lock: wake")
}

// bin counts its critical sections in the version.
type bin struct {
	binlock.Word
	visits uint64
}

func newBin() *bin {
	b := new(bin)
	sched.Finally(func() {
		require.Equal(sched.T, b.visits<<binlock.LabelBits, uint64(b.Load()), "the word should be a bare version")
		counters := monitor.ReadCounters()
		require.Equal(sched.T, counters.Inflations, counters.Deflations)
	})
	return b
}

func (b *bin) leave() {
	b.visits++
	if b.Load().Version() != b.visits-1 {
		sched.Failf("two threads hold the lock")
	}
	b.Unlock(binlock.Advancing)
}

func (b *bin) visit() {
	lock(&b.Word)
	b.leave()
}

func (b *bin) visitTwice() {
	b.visit()
	b.visit()
}

func (b *bin) visitUnless(ctx context.Context) {
	if lockUnless(ctx, &b.Word) == nil {
		b.leave()
	}
}

func TestSchedEntryRacesDeflation(t *testing.T) {
	schedtest.Exhaust(t, 6, func() {
		b := newBin()
		sched.Go("a", b.visitTwice)
		sched.Go("b", b.visitTwice)
	})
}

func TestSchedOneLeavesWhileTwoArrive(t *testing.T) {
	schedtest.Exhaust(t, 4, func() {
		b := newBin()
		b.InitLocked()
		sched.Go("holder", b.leave)
		sched.Go("a", b.visit)
		sched.Go("b", b.visitTwice)
	})
}

func TestSchedCancelledWaiterPassesTheWakeUpOn(t *testing.T) {
	schedtest.Exhaust(t, 3, func() {
		b := newBin()
		b.InitLocked()
		ctx, cancel := context.WithCancel(context.Background())
		sched.Go("holder", func() {
			b.leave()
			lock(&b.Word)
			sched.Step("cancel")
			cancel()
			b.leave()
		})
		sched.Go("impatient", func() { b.visitUnless(ctx) })
		sched.Go("patient", b.visit)
	})
}

func TestSchedCrowdStrandsNobody(t *testing.T) {
	schedtest.Sample(t, 20_000, func() {
		b := newBin()
		ctx, cancel := context.WithCancel(context.Background())
		for range 2 {
			sched.Go("patient", b.visitTwice)
			sched.Go("impatient", func() { b.visitUnless(ctx) })
		}
		sched.Go("mover", func() {
			if b.TryLock() {
				b.leave()
			}
			sched.Step("cancel")
			cancel()
		})
	})
}
