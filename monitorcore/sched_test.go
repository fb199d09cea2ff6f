//go:build chm_sched

package monitorcore_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/anylock"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/monitorcore"
)

func TestMain(m *testing.M) { schedtest.Main(m, "lock: ", "bias: ", "synchronizer: ", "readers: ") }

// room is a critical section that fails the run if two threads share it.
type room struct {
	lock
	inside seam.Int32
}

// newRoom also arranges the check that the lock ends idle.
func newRoom(l lock) *room {
	sched.Finally(func() { requireIdle(sched.T, l) })
	return &room{lock: l}
}

func (r *room) occupy() {
	if r.inside.Add(1) != 1 {
		sched.Failf("two threads hold the lock")
	}
	r.inside.Add(-1)
}

func (r *room) visit() { r.Do(r.occupy) }

func (r *room) visitUnless(ctx context.Context) {
	if r.LockContext(ctx) == nil {
		r.occupy()
		r.Unlock()
	}
}

// nest locks to a depth, with a visit on the way in and on the way out.
func (r *room) nest(depth int) {
	r.Lock()
	r.occupy()
	if depth > 1 {
		r.nest(depth - 1)
		r.occupy()
	}
	r.Unlock()
}

// timeout returns a context that a thread of its own cancels at any moment.
func timeout() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	sched.Go("timer", func() {
		sched.Step("cancel")
		cancel()
	})
	return ctx
}

// searchEachLock exhausts the schedules with few preemptions, and samples
// deeper ones.
func searchEachLock(t *testing.T, preemptions int, scenario func(r *room)) {
	t.Helper()
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		search(t, preemptions, func() { scenario(newRoom(newLock())) })
	})
}

// searchBargingLocks is searchEachLock for one lock of each design.
func searchBargingLocks(t *testing.T, preemptions int, scenario func(r *room)) {
	t.Helper()
	for _, name := range []string{"monitor", "barging"} {
		t.Run(name, func(t *testing.T) { search(t, preemptions, func() { scenario(newRoom(anylock.New(name))) }) })
	}
}

func search(t *testing.T, preemptions int, scenario func()) {
	t.Helper()
	schedtest.Exhaust(t, preemptions, scenario)
	schedtest.Sample(t, 1000, scenario)
}

func TestSchedTwoThreadsExcludeEachOtherAcrossDeflation(t *testing.T) {
	searchEachLock(t, 4, func(r *room) {
		sched.Go("a", func() { repeat(2, r.visit) })
		sched.Go("b", func() { repeat(2, r.visit) })
	})
}

func TestSchedOneLeavesWhileTwoArrive(t *testing.T) {
	searchEachLock(t, 3, func(r *room) {
		for _, name := range []string{"a", "b", "c"} {
			sched.Go(name, r.visit)
		}
	})
}

func TestSchedDepthOverflowRacesAContender(t *testing.T) {
	searchEachLock(t, 4, func(r *room) {
		sched.Go("deep", func() { r.nest(5) })
		sched.Go("contender", func() { r.nest(2) })
	})
}

func TestSchedCancellationRacesTheHandOff(t *testing.T) {
	searchEachLock(t, 2, func(r *room) {
		ctx := timeout()
		sched.Go("holder", func() { repeat(2, r.visit) })
		sched.Go("impatient", func() { r.visitUnless(ctx) })
		sched.Go("patient", r.visit)
	})
}

// The waiter is queued when its context ends, but it may be awake.
func TestSchedCancellationBeforeTheUnlockWins(t *testing.T) {
	searchEachLock(t, 3, func(r *room) {
		ctx, cancel := context.WithCancel(context.Background())
		sched.Go("holder", func() {
			r.Lock()
			sched.Go("cancelled", func() { require.ErrorIs(sched.T, r.LockContext(ctx), context.Canceled) })
			for r.Inspect().Blocked == 0 {
				sched.Yield()
			}
			sched.Go("patient", r.visit)
			sched.Step("cancel")
			cancel()
			r.Unlock()
		})
	})
}

func TestSchedNeighboursCancelTogether(t *testing.T) {
	searchEachLock(t, 3, func(r *room) {
		ctx, cancel := context.WithCancel(context.Background())
		sched.Go("holder", func() {
			r.Lock()
			sched.Go("a", func() { r.visitUnless(ctx) })
			sched.Go("b", func() { r.visitUnless(ctx) })
			sched.Step("cancel")
			cancel()
			r.Unlock()
		})
	})
}

func TestSchedWaitMissesNoNotification(t *testing.T) {
	searchEachLock(t, 2, func(r *room) {
		ready := false
		for _, depth := range []int{1, 5} {
			sched.Go("waiter", func() {
				repeat(depth, r.Lock)
				if !ready {
					r.Wait()
				}
				r.occupy()
				require.True(sched.T, ready, "woke without a notification")
				require.Equal(sched.T, depth, r.Inspect().Depth)
				repeat(depth, r.Unlock)
			})
		}
		sched.Go("notifier", func() {
			r.Do(func() {
				r.NotifyAll()
				r.occupy()
				ready = true
			})
		})
	})
}

// One signal races the first waiter's timeout. If that waiter reports the
// signal it passes it on, so the second waiter ends only if none was swallowed.
func TestSchedSignalRacingATimeoutReachesExactlyOneWaiter(t *testing.T) {
	searchEachLock(t, 2, func(r *room) {
		ctx, cancel := context.WithCancel(context.Background())
		var signals, received int
		signal := func() {
			signals++
			r.Notify()
		}
		second := func() {
			r.Lock()
			sched.Go("signaller", func() { r.Do(signal) })
			sched.Go("timer", func() {
				sched.Step("cancel")
				cancel()
			})
			r.Wait()
			received++
			r.Unlock()
		}
		sched.Go("first", func() {
			r.Lock()
			sched.Go("second", second)
			err := r.WaitContext(ctx)
			r.occupy()
			if err == nil {
				received++
				signal()
			}
			r.Unlock()
		})
		sched.Finally(func() { require.Equal(sched.T, signals, received) })
	})
}

func TestSchedFairLockIsNotOvertaken(t *testing.T) {
	search(t, 3, func() {
		r := newRoom(anylock.New("fair"))
		served := false
		sched.Go("holder", func() {
			r.Lock()
			sched.Go("queued", func() { r.Do(func() { served = true }) })
			awaitParks(1, &served)
			r.Unlock()
			r.Do(func() { require.True(sched.T, served, "a newcomer overtook the queue") })
		})
	})
}

// A waiter that parks for the second time has lost its turn once, which in this
// build counts as starving.
func TestSchedStarvingWaiterIsNotOvertaken(t *testing.T) {
	searchBargingLocks(t, 4, func(r *room) {
		served := false
		sched.Go("greedy", func() {
			r.Lock()
			sched.Go("starving", func() { r.Do(func() { served = true }) })
			for round := range uint64(2) {
				awaitParks(round+1, &served)
				r.Unlock()
				r.Lock()
			}
			require.True(sched.T, served)
			r.Unlock()
		})
	})
}

func TestSchedStarvingWaiterThatCancelsLetsNewcomersInAgain(t *testing.T) {
	searchBargingLocks(t, 1, func(r *room) {
		ctx, cancel := context.WithCancel(context.Background())
		served := false
		sched.Go("greedy", func() {
			r.Lock()
			for parks := range uint64(2) {
				sched.Go("starving", func() {
					if r.LockContext(ctx) == nil {
						served = true
						r.Unlock()
					}
				})
				awaitParks(parks+1, &served)
			}
			r.Unlock()
			r.Lock()
			awaitParks(3, &served)
			sched.Go("patient", r.visit)
			sched.Step("cancel")
			cancel()
			r.Unlock()
		})
	})
}

// awaitParks waits until the run has seen n parks, or *served is set.
func awaitParks(n uint64, served *bool) {
	for !*served && monitorcore.ReadCounters().Parks < n {
		sched.Yield()
	}
}

func TestSchedHashRacesLocking(t *testing.T) {
	for _, mode := range []monitorcore.Mode{monitorcore.ModeLegacy, monitorcore.ModeBiased} {
		t.Run(mode.String(), func(t *testing.T) {
			search(t, 3, func() {
				m := newMonitor(mode)
				r := newRoom(m)
				var hashes [2]uint32
				sched.Go("a", func() { r.nest(2) })
				sched.Go("b", func() {
					hashes[0] = m.IdentityHash()
					r.visit()
				})
				sched.Go("hasher", func() { hashes[1] = m.IdentityHash() })
				sched.Finally(func() { require.Equal(sched.T, [2]uint32{m.IdentityHash(), m.IdentityHash()}, hashes) })
			})
		})
	}
}

func TestSchedRevocationRacesTheOwner(t *testing.T) {
	search(t, 4, func() {
		r := newRoom(newMonitor(monitorcore.ModeBiased))
		sched.Go("owner", func() {
			r.visit()
			sched.Go("revoker", r.visit)
			r.nest(2)
			r.visit()
		})
	})
}

// The class is one revocation short of a new epoch, which then expires the
// bias of a monitor that its owner and a rival are both using.
func TestSchedNewEpochRacesTheOwnerAndARival(t *testing.T) {
	for name, earlierRevocations := range map[string]int{"rebias": 1, "revoke": 3} {
		t.Run(name, func(t *testing.T) {
			search(t, 3, func() {
				class := monitorcore.NewClass(monitorcore.ModeBiased)
				sched.Go("owner", func() {
					var last *monitorcore.ClassMonitor
					for range earlierRevocations + 1 {
						if last != nil {
							last.IdentityHash()
						}
						last = class.NewMonitor()
						byAnotherThread(func() { last.Do(func() {}) })
					}
					r := newRoom(class.NewMonitor())
					r.visit()
					sched.Go("new epoch", func() { last.IdentityHash() })
					sched.Go("rival", r.visit)
					r.nest(2)
				})
			})
		})
	}
}

func byAnotherThread(f func()) {
	done := false
	sched.Go("helper", func() {
		f()
		sched.Step("done")
		done = true
	})
	sched.Await("join", func() bool { return done })
}
