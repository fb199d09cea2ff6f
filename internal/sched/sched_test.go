//go:build chm_sched

package sched_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/leaktest"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/seam"
)

func TestMain(m *testing.M) { leaktest.Main(m) }

func within(preemptions int, scenario func()) *sched.Failure {
	return sched.Search{Preemptions: preemptions}.Explore(scenario).Failure
}

func requireKind(t *testing.T, want sched.Kind, f *sched.Failure) {
	t.Helper()
	require.NotNil(t, f)
	require.Equal(t, want, f.Kind, "%v", f)
}

// counting has three threads add one to a counter, each in the given way.
func counting(increment func(*seam.Int64, *seam.Mutex)) func() {
	return func() {
		var n seam.Int64
		var mu seam.Mutex
		for i := range 3 {
			sched.Go(fmt.Sprint("adder", i), func() { increment(&n, &mu) })
		}
		sched.Finally(func() { require.EqualValues(sched.T, 3, n.Load()) })
	}
}

func lossyIncrement(n *seam.Int64, _ *seam.Mutex) { n.Store(n.Load() + 1) }

func TestLostUpdateNeedsOnePreemption(t *testing.T) {
	assert.Nil(t, within(0, counting(lossyIncrement)))
	requireKind(t, sched.Assertion, within(1, counting(lossyIncrement)))
}

func TestMutexExcludes(t *testing.T) {
	assert.Nil(t, within(4, counting(func(n *seam.Int64, mu *seam.Mutex) {
		mu.Lock()
		defer mu.Unlock()
		lossyIncrement(n, mu)
	})))
}

func TestSpinLockIsNoLivelock(t *testing.T) {
	scenario := counting(func(n *seam.Int64, mu *seam.Mutex) {
		for !mu.TryLock() {
			seam.Yield()
		}
		lossyIncrement(n, mu)
		mu.Unlock()
	})
	assert.Nil(t, within(3, scenario))
	assert.Nil(t, sched.Search{Samples: 2000, Preemptions: 3}.Explore(scenario).Failure)
}

// pingPong fails only if two threads strictly alternate, five switches in all.
func pingPong() {
	var ball seam.Int32
	for player := range int32(2) {
		sched.Go(fmt.Sprint("player", player), func() {
			for round := range int32(3) {
				ball.CompareAndSwap(2*round+player, 2*round+player+1)
			}
		})
	}
	sched.Finally(func() { require.NotEqualValues(sched.T, 6, ball.Load()) })
}

func TestBoundIsExact(t *testing.T) {
	assert.Nil(t, within(3, pingPong))
	requireKind(t, sched.Assertion, within(4, pingPong))
}

func TestSamplingFindsADeepFault(t *testing.T) {
	requireKind(t, sched.Assertion, sched.Search{Samples: 20_000, Preemptions: 4}.Explore(pingPong).Failure)
}

var first, second seam.Mutex

func TestDeadlockIsFoundAndLeavesNoMutexHeld(t *testing.T) {
	both := func(a, b *seam.Mutex) func() {
		return func() {
			a.Lock()
			defer a.Unlock()
			b.Lock()
			defer b.Unlock()
		}
	}
	f := within(1, func() {
		sched.Go("forward", both(&first, &second))
		sched.Go("backward", both(&second, &first))
	})
	requireKind(t, sched.Deadlock, f)
	assert.Contains(t, f.Message, "backward is blocked at lock  sched_test.go:")
	both(&first, &second)()
}

func TestLostWakeUpIsADeadlock(t *testing.T) {
	requireKind(t, sched.Deadlock, within(1, func() {
		var done, waiting, woken seam.Bool
		sched.Go("waiter", func() {
			if !done.Load() {
				waiting.Store(true)
				sched.Await("park", woken.Load)
			}
		})
		sched.Go("waker", func() {
			done.Store(true)
			woken.Store(waiting.Load())
		})
	}))
}

func TestEndlessSpinIsALivelock(t *testing.T) {
	f := within(0, func() {
		var never seam.Bool
		for range 2 {
			sched.Go("spinner", func() {
				for !never.Load() {
					seam.Yield()
				}
			})
		}
	})
	requireKind(t, sched.Livelock, f)
	assert.Equal(t, "0:", f.Replay)
}

func TestReaderThatWaitsForAWriterIsNotLockFree(t *testing.T) {
	seqlock := func(start func(string, func())) func() {
		return func() {
			var version seam.Uint32
			sched.Go("writer", func() { version.Add(1); version.Add(1) })
			start("reader", func() {
				for version.Load()%2 == 1 {
					seam.Yield()
				}
			})
		}
	}
	assert.Nil(t, within(2, seqlock(sched.Go)))
	requireKind(t, sched.NotLockFree, within(0, seqlock(sched.GoLockFree)))
	requireKind(t, sched.NotLockFree, within(0, func() {
		var mu seam.Mutex
		pass := func() { mu.Lock(); defer mu.Unlock() }
		sched.Go("writer", pass)
		sched.GoLockFree("reader", pass)
	}))
}

func copiesSeen[T comparable](t *testing.T, old, fresh T) (seen []T) {
	require.Nil(t, within(2, func() {
		shared := old
		sched.Go("writer", func() { seam.RacyWrite(&shared, fresh); runtime.GC() })
		sched.Go("reader", func() { seen = append(seen, seam.RacyRead(&shared)) })
		sched.Finally(func() { require.Equal(sched.T, fresh, shared) })
	}))
	return seen
}

func TestRacyCopiesTear(t *testing.T) {
	assert.Subset(t, copiesSeen(t, [2]int32{1, 1}, [2]int32{2, 2}), [][2]int32{{1, 1}, {1, 2}, {2, 1}, {2, 2}})
	type rich struct {
		s string
		v any
	}
	assert.Subset(t, copiesSeen(t, rich{"a", 1}, rich{"bb", "x"}), []rich{{"a", "x"}, {"bb", 1}})
	type entry struct{ key, value int }
	assert.Subset(t, copiesSeen(t, [2]entry{{1, 1}, {1, 1}}, [2]entry{{2, 2}, {2, 2}}), [][2]entry{{{1, 2}, {2, 2}}, {{1, 1}, {1, 2}}})
	assert.Subset(t, []uint32{0, 1<<32 - 1}, copiesSeen[uint32](t, 0, 1<<32-1))
}

func TestFailureShrinksAndReplays(t *testing.T) {
	scenario := counting(func(n *seam.Int64, mu *seam.Mutex) {
		var noise seam.Uint64
		for range 5 + seam.Rand()%5 {
			noise.Add(1)
		}
		lossyIncrement(n, mu)
	})
	search := sched.Search{Samples: 1000, Preemptions: 20}
	f := search.Explore(scenario).Failure
	requireKind(t, sched.Assertion, f)
	turns := strings.Count(f.Replay, "a") + strings.Count(f.Replay, "b") + strings.Count(f.Replay, "c")
	assert.Equal(t, 4, turns, f.Replay)
	assert.Regexp(t, `adder\d +store @\d+ = 1 +sched_test.go:\d+`, f.Trace)

	again, err := search.Replay(scenario, f.Replay)
	require.NoError(t, err)
	assert.Equal(t, f.Trace, again.Trace)

	_, err = search.Replay(scenario, "a1")
	assert.ErrorContains(t, err, "not a schedule")
}

func TestPanicInASpawnedThreadFailsTheRun(t *testing.T) {
	f := within(0, func() {
		sched.Go("parent", func() { sched.Go("child", func() { panic(fmt.Sprint("thread ", sched.ThreadID())) }) })
	})
	requireKind(t, sched.Panic, f)
	assert.Contains(t, f.Message, "thread 2")
}

func TestStateKeptBetweenRunsIsReported(t *testing.T) {
	runs := 0
	requireKind(t, sched.Nondeterminism, within(2, func() {
		runs++
		var n seam.Int32
		for range 2 {
			sched.Go("adder", func() {
				for range 1 + 3/runs {
					n.Add(1)
				}
			})
		}
	}))
}

func TestEveryOrderOfSpansIsSeen(t *testing.T) {
	orders := map[[2]bool]bool{}
	require.Nil(t, within(2, func() {
		var spans [2]sched.Span
		for i := range spans {
			var private seam.Int32
			sched.Go("worker", func() { spans[i] = sched.Time(func() { private.Add(1); private.Add(1) }) })
		}
		sched.Finally(func() { orders[[2]bool{spans[0].Before(spans[1]), spans[1].Before(spans[0])}] = true })
	}))
	assert.Len(t, orders, 3)
}

func TestTwinsServeOrdinaryGoroutines(t *testing.T) {
	var n, guarded seam.Int64
	var mu seam.Mutex
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			n.Add(1)
			mu.Lock()
			defer mu.Unlock()
			lossyIncrement(&guarded, &mu)
		})
	}
	wg.Wait()
	assert.EqualValues(t, 100, n.Load())
	assert.EqualValues(t, 100, guarded.Load())
	assert.Equal(t, unsafe.Sizeof(atomic.Int64{}), unsafe.Sizeof(n))
	assert.Equal(t, unsafe.Sizeof(sync.Mutex{}), unsafe.Sizeof(mu))
}

func BenchmarkSchedule(b *testing.B) {
	sched.Search{Samples: b.N, Preemptions: 4}.Explore(counting(func(n *seam.Int64, _ *seam.Mutex) {
		for range 30 {
			n.Load()
		}
		n.Add(1)
	}))
}
