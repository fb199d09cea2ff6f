//go:build !chm_sched

package monitorcore_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/anylock"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/monitorcore"
)

// deadlockLines returns the lines of the one deadlock that Dump names.
func deadlockLines(t *testing.T) []string {
	t.Helper()
	text := dump(t)
	require.Equal(t, 1, strings.Count(text, "deadlock:"), text)
	_, cycle, _ := strings.Cut(text, "deadlock:\n\t")
	return strings.Split(strings.TrimSpace(cycle), "\n\t")
}

func TestDumpNamesADeadlockThroughOneOfSeveralReaders(t *testing.T) {
	inABubble(t, func(t *testing.T, rw *monitorcore.ReadWriteLock) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var m monitorcore.Monitor
		reading := func(f func()) int64 {
			return spawn(func() {
				rw.RLock()
				defer rw.RUnlock()
				f()
			})
		}
		goOn := make(chan struct{})
		bystander := reading(func() { <-ctx.Done() })
		reader := reading(func() {
			<-goOn
			_ = m.LockContext(ctx)
		})
		writer := spawn(func() { _ = rw.LockContext(ctx) })
		latecomer := spawn(func() { m.Do(func() { _ = rw.RLockContext(ctx) }) })
		assert.Equal(t, fmt.Sprintf("contended locks: 1\nReadWriteLock %p: read by goroutines %d %d; blocked: %d %d\n",
			rw, min(bystander, reader), max(bystander, reader), writer, latecomer), dump(t))

		close(goOn)
		synctest.Wait()
		assert.ElementsMatch(t, []string{
			fmt.Sprintf("goroutine %d is blocked on Monitor %p, held by goroutine %d", reader, &m, latecomer),
			fmt.Sprintf("goroutine %d is blocked on ReadWriteLock %p, behind goroutine %d", latecomer, rw, writer),
			fmt.Sprintf("goroutine %d is blocked on ReadWriteLock %p, read by goroutine %d", writer, rw, reader),
		}, deadlockLines(t))
	})
}

func TestDumpNamesADeadlockThroughALockAndAMap(t *testing.T) {
	for awaited, holdKey := range map[string]func(m *chm.Map[int, int], f func() int){
		"the load of key 7": func(m *chm.Map[int, int], f func() int) { m.LoadOrCompute(7, f) },
		"bin": func(m *chm.Map[int, int], f func() int) {
			m.Store(7, 0)
			m.Merge(7, 1, func(int, int) int { return f() })
		},
	} {
		var (
			l  monitorcore.ReentrantLock
			m  chm.Map[int, int]
			wg sync.WaitGroup
		)
		ctx, cancel := context.WithCancel(t.Context())
		ids, goOn := make(chan int64), make(chan struct{})
		wg.Go(func() {
			holdKey(&m, func() int {
				ids <- seam.GoID()
				<-goOn
				assert.Error(t, l.LockContext(ctx))
				return 1
			})
		})
		keyHolder := <-ids
		wg.Go(func() {
			l.Do(func() {
				ids <- seam.GoID()
				m.Swap(7, 2)
			})
		})
		lockHolder := <-ids
		awaitDump := func(text string) {
			require.Eventually(t, func() bool { return strings.Contains(dump(t), text) }, time.Minute, time.Millisecond)
		}
		waitLine := fmt.Sprintf(`goroutine %d waits for .*%s.*, held by goroutine %d`, lockHolder, awaited, keyHolder)
		awaitDump("waits in maps: 1\n")
		assert.Regexp(t, waitLine, dump(t))
		assert.NotContains(t, dump(t), "deadlock")

		close(goOn)
		awaitDump("deadlock")
		lines := deadlockLines(t)
		assert.Len(t, lines, 2)
		assert.Contains(t, lines, fmt.Sprintf("goroutine %d is blocked on ReentrantLock %p, held by goroutine %d", keyHolder, &l, lockHolder))
		assert.Regexp(t, waitLine, strings.Join(lines, "\n"))
		cancel()
		wg.Wait()
	}
}

func TestDumpNamesADeadlockButNotItsBystanders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		locks := []lock{new(monitorcore.Monitor), anylock.New("fair"), newMonitor(monitorcore.ModeBiased)}
		attempt := func(l lock) {
			if l.LockContext(ctx) == nil {
				l.Unlock()
			}
		}
		allHold := make(chan struct{})
		bystander := spawn(func() {
			<-allHold
			attempt(locks[0])
		})
		var ids []int64
		for i, l := range locks {
			ids = append(ids, spawn(func() {
				l.Do(func() {
					<-allHold
					attempt(locks[(i+1)%len(locks)])
				})
			}))
		}
		close(allHold)
		synctest.Wait()

		_, cycle, _ := strings.Cut(dump(t), "deadlock:\n")
		assert.Equal(t, len(locks), strings.Count(cycle, "\n"), cycle)
		for i, id := range ids {
			assert.Regexp(t, fmt.Sprintf(`goroutine %d is blocked on .*, held by goroutine %d\n`, id, ids[(i+1)%len(ids)]), cycle)
		}
		assert.NotContains(t, cycle, fmt.Sprintf("goroutine %d ", bystander))
	})
}

func TestDumpSeesNoDeadlockAmongBusyLocks(t *testing.T) {
	var (
		rw    monitorcore.ReadWriteLock
		locks = []sync.Locker{new(monitorcore.Monitor), new(monitorcore.ReentrantLock), &rw, rw.RLocker()}
		stop  atomic.Bool
		wg    sync.WaitGroup
	)
	defer wg.Wait()
	defer stop.Store(true)
	for range 4 {
		wg.Go(func() {
			for i := 0; !stop.Load(); i++ {
				l := locks[i%len(locks)]
				l.Lock()
				seam.Yield()
				l.Unlock()
			}
		})
	}
	for contended := 0; contended < 300; seam.Yield() {
		text := dump(t)
		require.NotContains(t, text, "deadlock")
		contended += strings.Count(text, "blocked")
	}
}
