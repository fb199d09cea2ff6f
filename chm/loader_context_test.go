//go:build !chm_sched

package chm_test

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/seam"
)

// within returns a context that ends after d.
func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

var tooLate = answer{Err: context.DeadlineExceeded}

func TestEndedContextStillHitsButStartsNoLoader(t *testing.T) {
	m := chm.Collect(identities(0, 1))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, answer{0, true, nil}, ask(ctx, m, 0, neverCalled))
	assert.Equal(t, answer{Err: context.Canceled}, ask(ctx, m, 1, neverCalled))
	requireIntactAndWritable(t, m, 1)
}

func TestAnyCallerLeavesAtOnceWhenItsContextEnds(t *testing.T) {
	expectPaths(t, "chm: loads: the first caller left")
	inBubble(t, func(t *testing.T, m intMap) {
		start := time.Now()
		first := expect(within(t, time.Second), t, m, tooLate, func(ctx context.Context) (int, error) {
			time.Sleep(time.Minute)
			return 7, ctx.Err()
		})
		second := expect(within(t, 2*time.Second), t, m, tooLate, neverCalled)
		patient := expect(t.Context(), t, m, answer{7, true, nil}, neverCalled)
		for i, caller := range []*task{first, second} {
			caller.join(t)
			assert.Equal(t, time.Duration(i+1)*time.Second, time.Since(start))
		}
		patient.join(t)
	})
}

func TestValueThatArrivesAfterEveryCallerHasLeftIsStored(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		expect(within(t, time.Second), t, m, tooLate, func(ctx context.Context) (int, error) {
			<-ctx.Done()
			return 7, nil
		}).join(t)
		synctest.Wait()
		requireContents(t, map[int]int{0: 7}, m)
	})
}

func TestLoaderIsCancelledWhenItsEarlyCallersHaveLeft(t *testing.T) {
	expectPaths(t, "chm: loads: cancelled a loader")
	type tag struct{}
	inBubble(t, func(t *testing.T, m intMap) {
		start := time.Now()
		first := expect(context.WithValue(within(t, 2*time.Second), tag{}, "first"), t, m, tooLate, func(ctx context.Context) (int, error) {
			_, hasDeadline := ctx.Deadline()
			assert.False(t, hasDeadline)
			assert.Equal(t, "first", ctx.Value(tag{}))
			<-ctx.Done()
			assert.Equal(t, 5*time.Second, time.Since(start))
			return 0, ctx.Err()
		})
		brief := expect(within(t, time.Second), t, m, tooLate, neverCalled)
		early := expect(within(t, 5*time.Second), t, m, tooLate, neverCalled)
		time.Sleep(3 * time.Second)

		// These do not prolong the load, nor shorten it, and its error is not theirs.
		lateAndBrief := expect(within(t, time.Second), t, m, tooLate, neverCalled)
		late := expect(t.Context(), t, m, answer{7, true, nil}, neverCalled)
		latest := expect(t.Context(), t, m, answer{7, false, nil}, after(time.Second, 7, nil))
		joinAll(t, first, brief, early, lateAndBrief, late, latest)
	})
}

func TestLateCallerTakesTheValueOfACancelledLoad(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		expect(within(t, time.Second), t, m, tooLate, after(time.Minute, 7, nil)).join(t)
		expect(t.Context(), t, m, answer{7, true, nil}, neverCalled).join(t)
	})
}

func TestLateCallerSharesAnErrorFromBeforeTheCancellation(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		first := expect(within(t, time.Second), t, m, tooLate, after(time.Minute, 0, errLoader))
		early := expect(t.Context(), t, m, answer{Err: errLoader}, neverCalled)
		first.join(t)
		joinAll(t, early, expect(t.Context(), t, m, answer{Err: errLoader}, neverCalled))
	})
}

func TestBackendSlowerThanEveryDeadlineServesNearlyAll(t *testing.T) {
	for firstCallHangs, want := range map[bool]int32{false: 97, true: 81} {
		inBubble(t, func(t *testing.T, m intMap) {
			var calls, served atomic.Int32
			backend := func(ctx context.Context) (int, error) {
				reply := time.After(100 * time.Millisecond)
				if calls.Add(1) == 1 && firstCallHangs {
					reply = nil
				}
				select {
				case <-reply:
					return 7, nil
				case <-ctx.Done():
					return 0, ctx.Err()
				}
			}
			var wg sync.WaitGroup
			for range 100 {
				wg.Go(func() {
					callIf(ask(within(t, 80*time.Millisecond), m, 0, backend).Err == nil, func() { served.Add(1) })
				})
				time.Sleep(10 * time.Millisecond)
			}
			wg.Wait()
			assert.GreaterOrEqual(t, served.Load(), want)
			assert.LessOrEqual(t, calls.Load(), int32(2))
		})
	}
}

func TestLoaderHasItsOwnGoroutineOnlyIfTheContextCanEnd(t *testing.T) {
	var m chm.Map[int, int]
	for key, ctx := range bothContexts(t) {
		var given context.Context
		got := ask(ctx, &m, key, func(ctx context.Context) (int, error) { given = ctx; return int(seam.GoID()), nil })
		assert.Equal(t, ctx.Done() == nil, got.Value == int(seam.GoID()))
		if ctx.Done() != nil {
			spawn(func() { <-given.Done() }).join(t) // nothing that the loader began waits for ever
		}
	}
}

func TestCallerLeavesABinThatACallbackHolds(t *testing.T) {
	m := makeMap[int, int](constantHash)
	resume := stallCompute(t, m, 0)
	spawn(func() { assert.Equal(t, tooLate, ask(within(t, time.Millisecond), m, 1, neverCalled)) }).join(t)
	resume()
	requireIntactAndWritable(t, m, 1)
}

func TestFirstCallerLeavesALoadThatWaitsForItsBin(t *testing.T) {
	m := makeMap[int, int](constantHash)
	ctx, cancel := context.WithCancel(t.Context())
	held := make(chan func(), 1)
	assert.Equal(t, answer{Err: context.Canceled}, ask(ctx, m, 1, func(context.Context) (int, error) {
		held <- stallCompute(t, m, 0)
		cancel()
		return 1, nil
	}))
	(<-held)()
	assert.Equal(t, answer{1, true, nil}, ask(t.Context(), m, 1, neverCalled))
}

// faultyBackend must show in the trace of its panic.
func faultyBackend(context.Context) (int, error) { time.Sleep(time.Second); panic("backend bug") }

func TestPanicOnALoadersOwnGoroutineShowsItsStack(t *testing.T) {
	const variable = "CHM_TEST_PATIENCE"
	if patience, err := time.ParseDuration(os.Getenv(variable)); err == nil {
		synctest.Test(t, func(t *testing.T) {
			var m chm.Map[int, int]
			ask(within(t, patience), &m, 42, faultyBackend)
			assert.Equal(t, answer{7, false, nil}, ask(t.Context(), &m, 42, after(0, 7, nil)))
		})
		return
	}
	for patience, crashes := range map[string]bool{"1m": true, "1ms": false} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+patience, "GORACE=atexit_sleep_ms=0")
		output, err := cmd.CombinedOutput()
		if len(output) == 0 {
			t.Skip("the test binary cannot run itself:", err)
		}
		require.Equal(t, crashes, err != nil, "%s", output)
		assert.Contains(t, string(output), "backend bug")
		assert.Contains(t, string(output), "faultyBackend")
	}
}

// A goroutine that waits on a mutex stops the fake clock, so the caller must not need that.
func TestCallerInABubbleGoesOnAsSoonAsACallbackLeavesItsBin(t *testing.T) {
	inBubble(t, func(t *testing.T, m intMap) {
		start, release := time.Now(), make(chan struct{})
		holder := begin(func() { m.Compute(0, func(int, bool) (int, chm.Op) { <-release; return 7, chm.Update }) })
		caller := expect(t.Context(), t, m, answer{7, true, nil}, neverCalled)
		close(release)
		joinAll(t, holder, caller)
		assert.Zero(t, time.Since(start))
	})
}
