//go:build chm_sched

package keylock_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
	"github.com/concurrent/concurrent/internal/seam"
)

func TestMain(m *testing.M) { schedtest.Main(m, "keys: ") }

// rooms fail the run if two threads share one. In this build all keys are in one
// shard, so an entry that is removed is the next to be used.
type rooms struct {
	chm.Locks[int]
	inside [2]seam.Int32
}

func newRooms() *rooms {
	r := new(rooms)
	sched.Finally(func() {
		for key := range r.inside {
			require.True(sched.T, r.TryLock(key), "the key is not free")
		}
	})
	return r
}

func (r *rooms) leave(key int) {
	if r.inside[key].Add(1) != 1 {
		sched.Failf("two threads hold key %d", key)
	}
	r.inside[key].Add(-1)
	r.Unlock(key)
}

func (r *rooms) visit(key int) {
	r.Lock(key)
	r.leave(key)
}

func TestSchedOneLeavesAKeyWhileTwoArrive(t *testing.T) {
	schedtest.Exhaust(t, 3, func() {
		r := newRooms()
		sched.Go("a", func() { r.visit(0) })
		sched.Go("b", func() { r.visit(0) })
		sched.Go("trier", func() {
			if r.TryLock(0) {
				r.leave(0)
			}
			r.visit(0)
		})
	})
}

// The waiter gives up as the holder unlocks, and the entry passes to another key.
func TestSchedEntryIsReusedAfterACancellation(t *testing.T) {
	schedtest.Exhaust(t, 3, func() {
		r := newRooms()
		ctx, cancel := context.WithCancel(context.Background())
		r.Lock(0)
		sched.Go("holder", func() {
			sched.Step("cancel")
			cancel()
			r.leave(0)
			r.visit(1)
		})
		sched.Go("impatient", func() {
			if r.LockContext(ctx, 0) == nil {
				r.leave(0)
			}
			r.visit(1)
		})
	})
}

func TestSchedCrowdOnTwoKeysStrandsNobody(t *testing.T) {
	schedtest.Sample(t, 5000, func() {
		r := newRooms()
		ctx, cancel := context.WithCancel(context.Background())
		for i := range 4 {
			sched.Go("visitor", func() {
				if r.LockContext(ctx, i%2) == nil {
					r.leave(i % 2)
				}
				r.visit(i / 2)
			})
		}
		sched.Go("timer", func() {
			sched.Step("cancel")
			cancel()
		})
	})
}

// The other key's waiter may be in another synctest bubble, and the runtime stops
// a program that wakes it from outside.
func TestSchedLateWakeUpMissesTheNextKeyOfItsEntry(t *testing.T) {
	schedtest.Exhaust(t, 3, func() {
		r := newRooms()
		first, cancelFirst := context.WithCancel(context.Background())
		second, cancelSecond := context.WithCancel(context.Background())
		parks := func() uint64 { _, n := park.Totals(); return n }
		r.Lock(0)
		sched.Go("holder", func() {
			seam.Cancel(cancelFirst)
			r.leave(0)
			seam.Cancel(cancelSecond)
		})
		sched.Go("waiter", func() {
			if r.LockContext(first, 0) == nil {
				r.leave(0)
			}
			r.Lock(1)
			before := parks()
			require.Error(sched.T, r.LockContext(second, 1))
			require.LessOrEqual(sched.T, parks()-before, uint64(1), "the unlock of key 0 woke a waiter of key 1")
			r.leave(1)
		})
	})
}
