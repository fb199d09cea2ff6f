//go:build !chm_sched

package monitorcore_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/monitorcore"
)

// inABubble also checks that the lock ends free.
func inABubble(t *testing.T, test func(t *testing.T, l *monitorcore.ReadWriteLock)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		l := new(monitorcore.ReadWriteLock)
		test(t, l)
		synctest.Wait()
		requireFree(t, l)
	})
}

func requireFree(t require.TestingT, l *monitorcore.ReadWriteLock) {
	elsewhere(func() {
		if assert.True(t, l.TryLock(), "the lock is not free") {
			l.Unlock()
		}
	})
}

func TestWriterWaitsForMoreReadersThanThereAreSlots(t *testing.T) {
	inABubble(t, func(t *testing.T, l *monitorcore.ReadWriteLock) {
		const readers = 600
		leave, wrote := make(chan struct{}), false
		repeat(readers, func() {
			go func() {
				l.RLock()
				<-leave
				assert.True(t, l.TryRLock(), "a reader may read again")
				assert.False(t, wrote)
				repeat(2, l.RUnlock)
			}()
		})
		synctest.Wait()
		spawn(func() {
			assert.NoError(t, l.LockContext(t.Context()))
			wrote = true
			l.Unlock()
		})
		assert.False(t, l.TryRLock(), "a waiting writer keeps new readers out")
		repeat(readers, func() {
			leave <- struct{}{}
			synctest.Wait()
		})
		assert.True(t, wrote)
	})
}

func TestReadHoldsOutgrowASlot(t *testing.T) {
	inABubble(t, func(t *testing.T, l *monitorcore.ReadWriteLock) {
		const holds = 1<<16 + 5
		read := l.RLocker()
		repeat(holds, read.Lock)
		repeat(holds-1, read.Unlock)
		elsewhere(func() { assert.False(t, l.TryLock()) })
		read.Unlock()
		assert.ErrorIs(t, panicOf(read.Unlock), monitorcore.ErrNotOwner)
	})
}

func TestUpgradePanicsEvenBehindAWaitingWriter(t *testing.T) {
	inABubble(t, func(t *testing.T, l *monitorcore.ReadWriteLock) {
		l.RLock()
		spawn(func() {
			assert.NoError(t, l.LockContext(t.Context()))
			l.Unlock()
		})
		assert.ErrorContains(t, panicOf(l.Lock), "cannot upgrade its read lock")
		l.RUnlock()
	})
}

func TestEndedOrNilContextTakesNeitherSide(t *testing.T) {
	inABubble(t, func(t *testing.T, l *monitorcore.ReadWriteLock) {
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		for _, lock := range []func(context.Context) error{l.LockContext, l.RLockContext} {
			assert.ErrorIs(t, lock(ended), context.Canceled)
			assert.PanicsWithValue(t, "monitorcore: nil context", func() { _ = lock(nil) })
		}
	})
}

func TestReaderOrWriterCancelledBeforeTheUnlockGetsTheError(t *testing.T) {
	inABubble(t, func(t *testing.T, l *monitorcore.ReadWriteLock) {
		for _, c := range []struct {
			hold, release func()
			lock          func(context.Context) error
		}{{l.Lock, l.Unlock, l.LockContext}, {l.Lock, l.Unlock, l.RLockContext}, {l.RLock, l.RUnlock, l.LockContext}} {
			ctx, cancel := context.WithCancel(t.Context())
			served := false
			c.hold()
			spawn(func() { assert.ErrorIs(t, c.lock(ctx), context.Canceled) })
			spawn(func() {
				served = l.LockContext(t.Context()) == nil
				l.Unlock()
			})
			cancel()
			c.release()
			synctest.Wait()
			assert.True(t, served)
		}
	})
}

func TestUncontendedReadsAndWritesAllocateNothing(t *testing.T) {
	l := new(monitorcore.ReadWriteLock)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		l.Lock()
		repeat(2, l.RLock)
		l.Unlock()
		repeat(2, l.RUnlock)
	}))
}

// Under -race this also shows that guarded data draws no report.
func TestReadersSeeWholeWrites(t *testing.T) {
	const goroutines, rounds, writeEvery = 8, 4000, 10
	var (
		l    monitorcore.ReadWriteLock
		a, b int
		wg   sync.WaitGroup
	)
	repeat(goroutines, func() {
		wg.Go(func() {
			for i := range rounds {
				pause := func() {
					if i%70 < 2 {
						runtime.Gosched()
					}
				}
				if i%writeEvery == 0 {
					l.Lock()
					a++
					pause()
					b++
					l.Unlock()
					continue
				}
				l.RLock()
				seen := a
				pause()
				assert.True(t, seen == b, "a reader saw half a write")
				l.RUnlock()
			}
		})
	})
	wg.Wait()
	assert.Equal(t, goroutines*rounds/writeEvery, a)
	requireFree(t, &l)
}

func TestNeitherSideStarvesTheOther(t *testing.T) {
	l := new(monitorcore.ReadWriteLock)
	for _, sides := range [][2]sync.Locker{{l.RLocker(), l}, {l, l.RLocker()}} {
		greedy, victim := sides[0], sides[1]
		var (
			served   atomic.Bool
			busy, wg sync.WaitGroup
		)
		repeat(3, func() {
			busy.Add(1)
			wg.Go(func() {
				for round := 0; !served.Load() && assert.Less(t, round, 2000); round++ {
					greedy.Lock()
					if round == 0 {
						busy.Done()
					}
					time.Sleep(time.Millisecond)
					greedy.Unlock()
				}
			})
		})
		busy.Wait()
		victim.Lock()
		served.Store(true)
		victim.Unlock()
		wg.Wait()
	}
}

// A party is an actor, and what the model of a ReadWriteLock knows of it.
type party struct {
	actor
	reads, writes int
	wantsToWrite  bool
}

// readWriteModel is a ReadWriteLock at rest between calls. A writer at the head
// of the queue keeps everyone behind it waiting.
type readWriteModel struct {
	monitorcore.ReadWriteLock
	parties, queue []*party
}

func (m *readWriteModel) admits(p *party, write bool) bool {
	return !slices.ContainsFunc(m.parties, func(other *party) bool {
		return other != p && (other.writes > 0 || write && other.reads > 0)
	})
}

func (p *party) count(write bool) *int {
	if write {
		return &p.writes
	}
	return &p.reads
}

func (m *readWriteModel) settle(t *rapid.T) {
	synctest.Wait()
	for len(m.queue) > 0 && m.admits(m.queue[0], m.queue[0].wantsToWrite) {
		p := m.queue[0]
		require.Len(t, p.results, 1, "a call is still blocked")
		require.NoError(t, <-p.results)
		*p.count(p.wantsToWrite)++
		m.queue = m.queue[1:]
	}
	for _, p := range m.queue {
		require.Empty(t, p.results, "a call returned too early")
	}
}

func (m *readWriteModel) apply(t *rapid.T, p *party, operation string, write bool) {
	lock, try, unlock := m.RLockContext, m.TryRLock, m.RUnlock
	if write {
		lock, try, unlock = m.LockContext, m.TryLock, m.Unlock
	}
	upgrade := write && p.reads > 0 && p.writes == 0
	available := !upgrade && (p.reads+p.writes > 0 || len(m.queue) == 0 && m.admits(p, write))
	switch {
	case slices.Contains(m.queue, p):
		p.cancel()
		require.ErrorIs(t, <-p.results, context.Canceled)
		m.queue = slices.DeleteFunc(m.queue, func(other *party) bool { return other == p })
	case operation == "unlock" && *p.count(write) == 0:
		require.ErrorIs(t, p.call(unlock), monitorcore.ErrNotOwner)
	case operation == "unlock":
		require.NoError(t, p.call(unlock))
		*p.count(write)--
	case operation == "try":
		var locked bool
		require.NoError(t, p.call(func() { locked = try() }))
		require.Equal(t, available, locked)
		if locked {
			*p.count(write)++
		}
	case upgrade:
		require.ErrorIs(t, p.call(m.Lock), monitorcore.ErrNotOwner)
	case available:
		p.start(lock, false)
		require.NoError(t, <-p.results)
		*p.count(write)++
	default:
		p.start(lock, false)
		p.wantsToWrite, m.queue = write, append(m.queue, p)
	}
	m.settle(t)
}

func TestRandomReadsAndWritesFollowTheModel(t *testing.T) {
	operations := rapid.SampledFrom([]string{"lock", "try", "unlock", "unlock"})
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := new(readWriteModel)
			for range 5 {
				p := new(party)
				defer p.begin()()
				m.parties = append(m.parties, p)
			}
			for range rapid.IntRange(1, 150).Draw(t, "calls") {
				p := m.parties[rapid.IntRange(0, len(m.parties)-1).Draw(t, "party")]
				m.apply(t, p, operations.Draw(t, "operation"), rapid.Bool().Draw(t, "write"))
			}
			for len(m.queue) > 0 {
				m.apply(t, m.queue[0], "cancel", false)
			}
			for _, p := range m.parties {
				for p.reads+p.writes > 0 {
					m.apply(t, p, "unlock", p.writes > 0)
				}
			}
			requireFree(t, &m.ReadWriteLock)
		})
	})
}
