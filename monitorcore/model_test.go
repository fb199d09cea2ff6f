//go:build !chm_sched

package monitorcore_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/monitorcore"
)

// actor is a goroutine that makes one call at a time, and what the model
// expects of it.
type actor struct {
	calls   chan func() error
	results chan error
	cancel  context.CancelFunc

	depth    int   // held, or to be held when its call returns
	waitErr  error // what its call will return with the lock
	fromWait bool  // it queues for the lock on the way out of a wait
}

// model is a lock at rest between calls, which leaves newcomers nothing to
// overtake: every queue is first in, first out.
type model struct {
	lock
	owner            *actor
	blocked, waiting []*actor
	returning        []*actor // whose blocked calls must now have returned
}

func without(actors []*actor, a *actor) []*actor {
	return slices.DeleteFunc(actors, func(other *actor) bool { return other == a })
}

func (m *model) busy(a *actor) bool {
	return slices.Contains(m.blocked, a) || slices.Contains(m.waiting, a)
}

// settle hands a free lock on, and compares the real one once it is at rest.
func (m *model) settle(t *rapid.T) {
	if m.owner == nil && len(m.blocked) > 0 {
		m.owner, m.blocked = m.blocked[0], m.blocked[1:]
		m.returning = append(m.returning, m.owner)
	}
	synctest.Wait()
	for _, a := range m.returning {
		require.Len(t, a.results, 1, "a call is still blocked")
		require.Equal(t, a.waitErr, <-a.results)
	}
	m.returning = nil
	for _, a := range slices.Concat(m.blocked, m.waiting) {
		require.Empty(t, a.results, "a call returned too early")
	}
	s := m.Inspect()
	if m.owner != nil {
		require.NoError(t, m.owner.call(func() { s = m.Inspect() }))
		require.Equal(t, m.owner.depth, s.Depth)
	}
	require.Equal(t, [2]int{len(m.blocked), len(m.waiting)}, [2]int{s.Blocked, s.Waiting})
}

// begin starts the actor's goroutine.
func (a *actor) begin() (end func()) {
	a.calls, a.results = make(chan func() error), make(chan error, 1)
	go func() {
		for call := range a.calls {
			a.results <- call()
		}
	}()
	return func() { close(a.calls) }
}

// call runs f, which must not block, and returns the error that it panics with.
func (a *actor) call(f func()) error {
	a.calls <- func() error { return panicOf(f) }
	return <-a.results
}

func (a *actor) start(f func(context.Context) error, fromWait bool) {
	ctx, cancel := context.WithCancel(context.Background())
	a.cancel, a.waitErr, a.fromWait = cancel, nil, fromWait
	a.calls <- func() error { return f(ctx) }
}

func (m *model) interrupt(a *actor) {
	a.cancel()
	switch {
	case slices.Contains(m.waiting, a):
		a.waitErr = context.Canceled
		m.waiting, m.blocked = without(m.waiting, a), append(m.blocked, a)
	case !a.fromWait:
		a.waitErr, a.depth = context.Canceled, 0
		m.blocked, m.returning = without(m.blocked, a), append(m.returning, a)
	}
}

func (m *model) unlock(t *rapid.T, a *actor) {
	require.NoError(t, a.call(m.Unlock))
	if a.depth--; a.depth == 0 {
		m.owner = nil
	}
}

func (m *model) apply(t *rapid.T, a *actor, operation string) {
	available := m.owner == nil || m.owner == a
	needOwner := map[string]func(){"unlock": m.Unlock, "wait": m.Wait, "notify": m.Notify, "notifyAll": m.NotifyAll}
	switch {
	case m.busy(a):
		m.interrupt(a)
	case needOwner[operation] != nil && m.owner != a:
		require.ErrorIs(t, a.call(needOwner[operation]), monitorcore.ErrNotOwner)
	case operation == "lock" && !available:
		a.depth, m.blocked = 1, append(m.blocked, a)
		a.start(m.LockContext, false)
	case operation == "lock":
		require.NoError(t, a.call(m.Lock))
		m.owner, a.depth = a, a.depth+1
	case operation == "tryLock":
		var locked bool
		require.NoError(t, a.call(func() { locked = m.TryLock() }))
		require.Equal(t, available, locked)
		if locked {
			m.owner, a.depth = a, a.depth+1
		}
	case operation == "unlock":
		m.unlock(t, a)
	case operation == "wait":
		m.owner, m.waiting = nil, append(m.waiting, a)
		a.start(m.WaitContext, true)
	case operation == "hash":
		if hashed, ok := m.lock.(interface{ IdentityHash() uint32 }); ok {
			require.NotZero(t, hashed.IdentityHash())
		}
	default:
		require.NoError(t, a.call(needOwner[operation]))
		moved := len(m.waiting)
		if operation == "notify" {
			moved = min(moved, 1)
		}
		m.blocked, m.waiting = append(m.blocked, m.waiting[:moved]...), m.waiting[moved:]
	}
}

func TestRandomCallsFollowTheModel(t *testing.T) {
	operations := rapid.SampledFrom([]string{"lock", "lock", "tryLock", "unlock", "wait", "notify", "notifyAll", "hash"})
	forEachLock(t, func(t *testing.T, newLock func() lock) {
		rapid.Check(t, func(t *rapid.T) {
			rapid.SyncTest(t, func(t *rapid.T) {
				m := &model{lock: newLock()}
				actors := make([]*actor, 4)
				for i := range actors {
					actors[i] = new(actor)
					defer actors[i].begin()()
				}
				defer m.drain(t)

				for range rapid.IntRange(1, 100).Draw(t, "calls") {
					a := actors[rapid.IntRange(0, len(actors)-1).Draw(t, "actor")]
					if m.owner != nil && rapid.Bool().Draw(t, "owner instead") {
						a = m.owner
					}
					m.apply(t, a, operations.Draw(t, "operation"))
					m.settle(t)
				}
			})
		})
	})
}

// drain ends every call, and checks that nothing is left behind.
func (m *model) drain(t *rapid.T) {
	for m.owner != nil || len(m.waiting) > 0 {
		if m.owner != nil {
			m.unlock(t, m.owner)
		} else {
			m.interrupt(m.waiting[0])
		}
		m.settle(t)
	}
	requireIdle(t, m.lock)
}
