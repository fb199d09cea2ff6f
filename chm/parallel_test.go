//go:build !chm_sched

package chm_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/leaktest"
)

// A parallelWalk calls visit for every entry, unless it is cut short.
type parallelWalk func(ctx context.Context, m *chm.Map[int, int], workers int, visit func(key int)) error

var parallelWalks = map[string]parallelWalk{
	"ForEach": func(ctx context.Context, m *chm.Map[int, int], workers int, visit func(int)) error {
		return chm.ForEach(ctx, m, workers, func(key, _ int) error { visit(key); return nil })
	},
	"Search": func(ctx context.Context, m *chm.Map[int, int], workers int, visit func(int)) error {
		_, _, err := chm.Search(ctx, m, workers, func(key, _ int) (int, bool) { visit(key); return 0, false })
		return err
	},
	"Reduce": func(ctx context.Context, m *chm.Map[int, int], workers int, visit func(int)) error {
		_, err := chm.Reduce(ctx, m, workers, 0, func(key, _ int) int { visit(key); return 0 }, sumOfTwo)
		return err
	},
}

func sumOfTwo(a, b int) int { return a + b }

func forEachWalk(t *testing.T, test func(t *testing.T, walk parallelWalk)) {
	for name, walk := range parallelWalks {
		t.Run(name, func(t *testing.T) {
			leaktest.Check(t)
			test(t, walk)
		})
	}
}

func requireOneParallelPass(t *testing.T, walk parallelWalk, m *chm.Map[int, int], workers, stable int) {
	var mu sync.Mutex
	requireOnePass(t, stable, func(visit func(int)) {
		require.NoError(t, walk(t.Context(), m, workers, func(key int) {
			mu.Lock()
			defer mu.Unlock()
			visit(key)
		}))
	})
}

func TestParallelWalksVisitEachKeyOnce(t *testing.T) {
	forEachWalk(t, func(t *testing.T, walk parallelWalk) {
		grown, grownLen := halfGrown(t)
		shrunk, shrunkLen := halfShrunk(t)
		for _, workers := range []int{-1, 0, 1, 3, 100, math.MaxInt} {
			for _, n := range []int{0, 1, 100, 3000} {
				requireOneParallelPass(t, walk, chm.Collect(identities(0, n)), workers, n)
			}
			requireOneParallelPass(t, walk, grown, workers, grownLen)
			requireOneParallelPass(t, walk, shrunk, workers, shrunkLen)
		}
	})
}

func TestParallelWalksBesideWritersRepeatAndMissNothing(t *testing.T) {
	forEachWalk(t, func(t *testing.T, walk parallelWalk) {
		m := chm.Collect(identities(0, 50))
		defer meanwhile(t, tide(m, 50, 3000))()
		for range scaled(100) {
			requireOneParallelPass(t, walk, m, 3, 50)
		}
	})
}

func TestParallelCallbacksMayWriteToTheMap(t *testing.T) {
	forEachWalk(t, func(t *testing.T, walk parallelWalk) {
		m := chm.Collect(identities(0, 5000))
		require.NoError(t, walk(t.Context(), m, 4, m.Delete))
		requireContents(t, nil, m)
	})
}

func TestParallelWalksUseAsManyWorkersAsAsked(t *testing.T) {
	forEachWalk(t, func(t *testing.T, walk parallelWalk) {
		const workers = 3
		var inside atomic.Int32
		allInside := make(chan struct{})
		open := sync.OnceFunc(func() { close(allInside) })
		spawn(func() {
			assert.NoError(t, walk(t.Context(), chm.Collect(identities(0, 5000)), workers, func(int) {
				defer inside.Add(-1)
				now := inside.Add(1)
				callIf(now == workers, open)
				callIf(now > workers, func() { t.Error("too many workers") })
				<-allInside
			}))
		}).join(t)
	})
}

const walkedKeys = 20_000

// requireEarlyStop checks that a walk ends well short of the whole map when the
// first visit calls stop.
func requireEarlyStop(t *testing.T, walk func(m *chm.Map[int, int], isFirst func() bool)) {
	t.Helper()
	m := chm.Collect(identities(0, walkedKeys))
	// The worker that stops may be descheduled for as long as the others need.
	for range 20 {
		var visits atomic.Int32
		walk(m, func() bool { runtime.Gosched(); return visits.Add(1) == 1 })
		if visits.Load() < walkedKeys/4 {
			return
		}
	}
	t.Fatal("the walk does not stop early")
}

func TestParallelWalksStopWhenCancelled(t *testing.T) {
	forEachWalk(t, func(t *testing.T, walk parallelWalk) {
		for _, workers := range []int{1, 4} {
			requireEarlyStop(t, func(m *chm.Map[int, int], isFirst func() bool) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				require.ErrorIs(t, walk(ctx, m, workers, func(int) { callIf(isFirst(), cancel) }), context.Canceled)
				require.ErrorIs(t, walk(ctx, m, workers, func(int) { t.Error("visited after the end") }), context.Canceled)
			})
		}
	})
}

func TestAbruptExitInAWorkerReachesTheCaller(t *testing.T) {
	forEachWalk(t, func(t *testing.T, walk parallelWalk) {
		for _, workers := range []int{1, 4} {
			for _, exit := range abruptExits {
				requireEarlyStop(t, func(m *chm.Map[int, int], isFirst func() bool) {
					exit.requireEnds(t, func() { _ = walk(t.Context(), m, workers, func(int) { callIf(isFirst(), exit.leave) }) })
				})
			}
		}
	})
}

func TestForEachStopsAtAnError(t *testing.T) {
	leaktest.Check(t)
	errFirst := errors.New("first")
	requireEarlyStop(t, func(m *chm.Map[int, int], isFirst func() bool) {
		require.ErrorIs(t, chm.ForEach(t.Context(), m, 4, func(int, int) error {
			if isFirst() {
				return errFirst
			}
			return nil
		}), errFirst)
	})
}

func TestSearchStopsAtAResult(t *testing.T) {
	leaktest.Check(t)
	requireEarlyStop(t, func(m *chm.Map[int, int], isFirst func() bool) {
		first, found, err := chm.Search(t.Context(), m, 4, func(int, int) (bool, bool) { first := isFirst(); return first, first })
		require.NoError(t, err)
		require.Equal(t, both(true, true), both(first, found))
	})
}

func TestSearchThatFindsNothingReturnsZero(t *testing.T) {
	value, found, err := chm.Search(t.Context(), chm.Collect(identities(0, 100)), 4, func(int, int) (int, bool) { return -1, false })
	require.NoError(t, err)
	assert.Equal(t, result[int]{}, both(value, found))
}

func TestReduceCombinesEveryEntry(t *testing.T) {
	for _, workers := range []int{0, 1, 7} {
		for _, n := range []int{0, 1, 5000} {
			m := chm.Collect(identities(1, n+1))
			sum, err := chm.Reduce(t.Context(), m, workers, 0, sumOfTwo, sumOfTwo)
			require.NoError(t, err)
			assert.Equal(t, n*(n+1), sum)

			least, err := chm.Reduce(t.Context(), m, workers, math.MaxInt, sumOfTwo, func(a, b int) int { return min(a, b) })
			require.NoError(t, err)
			assert.Equal(t, []int{math.MaxInt, 2}[min(n, 1)], least)
		}
	}
}
