//go:build chm_sched

package scenarios

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/waits"
)

// These scenarios check what is promised to a goroutine that is known to be
// waiting, which a history cannot tell from one that is slow to start.

type word = [1]int

func newWordMap() *chm.HashedMap[int, word] {
	return chm.NewHashed[int, word](chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 { return uint64(key) }}, chm.WithCapacity(2*entriesPerBin))
}

// startWaiter runs f on a new thread, and returns once that many threads wait.
func startWaiter(waiting int, f func()) {
	sched.Go("waiter", f)
	for len(waits.Snapshot()) < waiting {
		sched.Yield()
	}
}

func mustNotLoad(context.Context) (word, error) {
	sched.Failf("a needless loader ran")
	return word{}, nil
}

func TestWaitingCallerSharesTheError(t *testing.T) {
	schedtest.Exhaust(t, 2, func() {
		m := newWordMap()
		sched.Go("first", func() {
			_, _, _ = m.LoadOrComputeContext(context.Background(), 0, func(context.Context) (word, error) {
				startWaiter(1, func() {
					_, _, err := m.LoadOrComputeContext(context.Background(), 0, mustNotLoad)
					require.Equal(sched.T, errOnPurpose, err)
				})
				return word{}, errOnPurpose
			})
		})
	})
}

func TestWaitingWriterGoesBeforeLaterLoads(t *testing.T) {
	for _, detached := range []bool{false, true} {
		schedtest.Exhaust(t, 2, func() {
			m := newWordMap()
			loadAgain := func() { _, _, _ = m.LoadOrComputeContext(context.Background(), 0, mustNotLoad) }
			sched.Go("loader", func() {
				_, _, _ = m.LoadOrComputeContext(context.Background(), 0, func(context.Context) (word, error) {
					startWaiter(1, func() { m.Swap(0, word{1}) })
					if detached {
						m.Delete(0)
						loadAgain()
					}
					return word{}, errOnPurpose
				})
				loadAgain()
			})
		})
	}
}

func TestOnlyEarlyCallersKeepALoaderGoing(t *testing.T) {
	for _, early := range []bool{true, false} {
		schedtest.Exhaust(t, 1, func() {
			m := newWordMap()
			ctx, leave := context.WithCancel(context.Background())
			var left seam.Bool
			join := func() {
				got, _, err := m.LoadOrComputeContext(context.Background(), 0, func(context.Context) (word, error) { return word{2}, nil })
				require.NoError(sched.T, err)
				require.Equal(sched.T, early, got == word{1})
			}
			sched.Go("first", func() {
				_, _, _ = m.LoadOrComputeContext(ctx, 0, func(ctx context.Context) (word, error) {
					if early {
						startWaiter(2, join)
					}
					for seam.Cancel(leave); !left.Load(); {
						sched.Yield()
					}
					if !early {
						startWaiter(1, join)
					}
					return word{1}, ctx.Err()
				})
				left.Store(true)
			})
		})
	}
}

// A holder keeps key from others while it calls inside.
type holder func(m *chm.HashedMap[int, word], key int, inside func())

func byLoader(m *chm.HashedMap[int, word], key int, inside func()) {
	m.LoadOrCompute(key, func() word { inside(); return word{1} })
}

func byCallback(m *chm.HashedMap[int, word], key int, inside func()) {
	m.Compute(key, func(word, bool) (word, chm.Op) { inside(); return word{1}, chm.Update })
}

// refused reports whether f panicked for a cycle.
func refused(f func()) (did bool) {
	defer func() {
		if p := recover(); p != nil {
			if did = strings.Contains(fmt.Sprint(p), "would deadlock"); !did {
				panic(p)
			}
		}
	}()
	f()
	return false
}

func TestOneMemberOfACyclePanics(t *testing.T) {
	for name, ring := range map[string][]holder{
		"loaders": {byLoader, byLoader}, "callbacks": {byCallback, byCallback}, "mixed": {byLoader, byCallback, byLoader},
	} {
		t.Run(name, func(t *testing.T) {
			schedtest.Exhaust(t, 5-len(ring), func() {
				maps := make([]*chm.HashedMap[int, word], len(ring))
				for i := range maps {
					maps[i] = newWordMap()
				}
				holding, panics := 0, 0
				for i, hold := range ring {
					sched.Go("member", func() {
						if refused(func() {
							hold(maps[i], 0, func() {
								sched.Step("hold")
								holding++
								sched.Await("meet", func() bool { return holding == len(ring) })
								maps[(i+1)%len(ring)].Swap(0, word{2})
							})
						}) {
							panics++
						}
					})
				}
				sched.Finally(func() {
					require.Equal(sched.T, 1, panics)
					require.Empty(sched.T, waits.Snapshot())
				})
			})
		})
	}
}

// The loader frees the waiter, and at once waits for it.
func TestWaiterThatHasBeenFreedIsInNoCycle(t *testing.T) {
	schedtest.Exhaust(t, 2, func() {
		m, other := newWordMap(), newWordMap()
		sched.Go("loader", func() {
			byLoader(m, 0, func() {
				startWaiter(1, func() { byLoader(other, 0, func() { m.Swap(0, word{2}) }) })
				m.Clear()
				other.Swap(0, word{2})
			})
		})
	})
}

func TestSweepGivesWayInACycle(t *testing.T) {
	schedtest.Exhaust(t, 3, func() {
		m := newWordMap()
		sched.Go("sweeper", func() { byLoader(m, 0, func() { m.DeleteFunc(func(int, word) bool { return false }) }) })
		sched.Go("loader", func() { byLoader(m, 1, func() { m.LoadOrStore(0, word{2}) }) })
		sched.Finally(func() { require.Equal(sched.T, 2, m.Len()) })
	})
}
