package chm_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/monitorcore"
)

func TestLocksMisusePanicsAndChangesNothing(t *testing.T) {
	var l chm.Locks[any]
	l.Lock("held")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, call := range []func(key any){
		l.Lock, l.Unlock,
		func(key any) { l.TryLock(key) },
		func(key any) { _ = l.LockContext(t.Context(), key) },
		func(key any) { _ = l.LockContext(ended, key) },
		func(key any) { l.Do(key, func() { t.Error("f ran") }) },
	} {
		for _, key := range []any{math.NaN(), [1]any{float32(math.NaN())}} {
			assert.PanicsWithValue(t, "chm: Locks cannot have a key that is not equal to itself, such as NaN", func() { call(key) })
		}
		func() {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), "unhashable") }()
			call([]int{1})
		}()
	}
	var none context.Context
	assert.PanicsWithValue(t, `chm: Locks.Unlock of key "free", which is not locked`, func() { l.Unlock("free") })
	assert.PanicsWithValue(t, "chm: Locks.LockContext with a nil context", func() { _ = l.LockContext(none, "free") })
	assert.PanicsWithValue(t, "chm: Locks.Do with a nil function", func() { l.Do("free", nil) })
	assert.ErrorIs(t, l.LockContext(ended, "free"), context.Canceled)

	assert.False(t, l.TryLock("held"))
	assert.True(t, l.TryLock("free"))
}

func TestLocksTellKeysApartAsAMapDoes(t *testing.T) {
	var l chm.Locks[any]
	for _, key := range []any{nil, 0, int64(0), 0.0, "", "0", [1]any{}, struct{}{}} {
		assert.True(t, l.TryLock(key), "%#v", key)
		assert.False(t, l.TryLock(key), "%#v", key)
	}
	l.Unlock(math.Copysign(0, -1))
	assert.True(t, l.TryLock(0.0))
}

func TestLocksDoUnlocksOnPanicAndGoexit(t *testing.T) {
	var l chm.Locks[int]
	assert.PanicsWithValue(t, "boom", func() { l.Do(1, func() { panic("boom") }) })
	var wg sync.WaitGroup
	wg.Go(func() { l.Do(2, runtime.Goexit) })
	wg.Wait()
	assert.True(t, l.TryLock(1) && l.TryLock(2))
}

func TestLocksAllocateNothingUncontended(t *testing.T) {
	var l chm.Locks[string]
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		l.Lock("a")
		l.Do("b", func() {})
		_ = l.LockContext(t.Context(), "c")
		l.TryLock("a")
		l.Unlock("a")
		l.Unlock("c")
	}))
}

func TestLocksKeepNothingForIdleKeys(t *testing.T) {
	liveBytes := func() int {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	const keys, kept = 200_000, 100
	var l chm.Locks[int]
	before := liveBytes()
	for key := range keys {
		l.Lock(key)
	}
	for key := kept; key < keys; key++ {
		l.Unlock(key)
	}
	assert.Less(t, liveBytes()-before, 3*keys, "less than the buckets alone would take")
	for key := range 2 * kept {
		assert.Equal(t, key >= kept, l.TryLock(key))
	}

	var pointers chm.Locks[*[64]byte]
	key := new([64]byte)
	gone := weak.Make(key)
	pointers.Do(key, func() {})
	runtime.GC()
	assert.Nil(t, gone.Value())
	runtime.KeepAlive(&pointers)
}

// Under -race this also shows that guarded data draws no report.
func TestLocksExcludeContendersOfAKey(t *testing.T) {
	const goroutines, rounds = 16, 1500
	var (
		l      chm.Locks[int]
		counts [3]int
		wg     sync.WaitGroup
	)
	for range goroutines {
		wg.Go(func() {
			for i := range rounds {
				key := i % len(counts)
				l.Do(key, func() {
					seen := counts[key]
					if i%100 == 0 {
						runtime.Gosched()
					}
					counts[key] = seen + 1
				})
			}
		})
	}
	wg.Wait()
	const each = goroutines * rounds / len(counts)
	assert.Equal(t, [...]int{each, each, each}, counts)
}

func TestLocksGreedyHolderCannotStarveAWaiter(t *testing.T) {
	var (
		l      chm.Locks[int]
		served bool
		wg     sync.WaitGroup
	)
	l.Lock(1)
	wg.Go(func() { l.Do(1, func() { served = true }) })
	for round := 0; !served; round++ {
		require.Less(t, round, 2000)
		time.Sleep(time.Millisecond)
		l.Unlock(1)
		l.Lock(1)
	}
	l.Unlock(1)
	wg.Wait()
}

func TestLocksShowInADumpWithTheirKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l chm.Locks[any]
		pointer := &struct{ guarded int }{}
		for key, name := range map[any]string{"alice": `"alice"`, 7: "7", pointer: fmt.Sprintf("%p", pointer)} {
			l.Lock(key)
			go func() { assert.Error(t, l.LockContext(t.Context(), key)) }()
			synctest.Wait()
			var text strings.Builder
			require.NoError(t, monitorcore.Dump(&text))
			assert.Regexp(t, `key lock 0x\w+ for key `+name+`: held; blocked: \d+\n`, text.String())
		}
	})
}

// At rest between calls, each key's waiters are served in order of arrival.
func TestLocksFollowTheModel(t *testing.T) {
	type waiter struct {
		result chan error
		cancel context.CancelFunc
	}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			var l chm.Locks[int]
			held, queues := map[int]bool{}, map[int][]waiter{}
			all, cancelAll := context.WithCancel(context.Background())
			defer cancelAll()
			keys := rapid.IntRange(0, rapid.SampledFrom([]int{0, 3, 200}).Draw(t, "keys"))
			for range rapid.IntRange(1, 150).Draw(t, "calls") {
				key := keys.Draw(t, "key")
				queue := queues[key]
				switch operation := rapid.SampledFrom([]string{"lock", "try", "unlock", "cancel"}).Draw(t, "operation"); {
				case operation == "lock" && held[key]:
					ctx, cancel := context.WithCancel(all)
					w := waiter{make(chan error, 1), cancel}
					go func() { w.result <- l.LockContext(ctx, key) }()
					queue = append(queue, w)
				case operation == "lock":
					l.Lock(key)
					held[key] = true
				case operation == "try":
					require.Equal(t, !held[key], l.TryLock(key))
					held[key] = true
				case operation == "unlock" && !held[key]:
					require.Panics(t, func() { l.Unlock(key) })
				case operation == "unlock":
					l.Unlock(key)
					if held[key] = len(queue) > 0; held[key] {
						require.NoError(t, <-queue[0].result)
						queue = queue[1:]
					}
				case len(queue) > 0:
					i := rapid.IntRange(0, len(queue)-1).Draw(t, "waiter")
					queue[i].cancel()
					require.ErrorIs(t, <-queue[i].result, context.Canceled)
					queue = slices.Delete(queue, i, i+1)
				}
				synctest.Wait()
				for _, w := range queue {
					require.Empty(t, w.result, "a call returned too early")
				}
				queues[key] = queue
			}
		})
	})
}
