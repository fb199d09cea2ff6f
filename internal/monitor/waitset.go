package monitor

import (
	"context"

	"github.com/concurrent/concurrent/internal/seam"
)

// WaitSet holds the goroutines that wait for a signal, oldest first. Its
// monitor's mu guards it, and so decides between a signal and a cancellation:
// whichever takes the waiter off the list has won.
type WaitSet struct {
	waiters waiterList
	length  seam.Int32 // may be read without mu
	index   int        // its place in monitor.conditions
}

// Len returns how many goroutines wait.
func (s *WaitSet) Len() int { return int(s.length.Load()) }

func (m *Monitor) addWaiter(set *WaitSet, w *waiter) {
	set.waiters.insertAfter(set.waiters.last, w)
	if set.length.Add(1) == 1 && set != &m.waitSet {
		set.index = len(m.conditions)
		m.conditions = append(m.conditions, set)
	}
}

func (m *Monitor) removeWaiter(set *WaitSet, w *waiter) {
	set.waiters.remove(w)
	if set.length.Add(-1) == 0 && set != &m.waitSet {
		end := len(m.conditions) - 1
		moved := m.conditions[end]
		m.conditions[set.index], moved.index = moved, set.index
		m.conditions[end] = nil
		m.conditions = m.conditions[:end]
	}
}

// Await takes held out of the word, waits for a signal or the end of ctx, and
// in either case takes the lock again by adding claim. The caller holds the
// lock and has pinned m. It returns nil if and only if it consumed a signal.
func (m *Monitor) Await(ctx context.Context, set *WaitSet, held, claim uint64) (err error) {
	// Join the set, then release: a signaller needs the lock, so it finds us.
	self := newWaiter(true)
	m.mu.Lock()
	m.addWaiter(set, self)
	m.mu.Unlock()
	Release(m.word, held)

	woken := m.park(self, ctx.Done())
	if !woken && m.withdraw(set, self) {
		err = ctx.Err()
		m.push(self)
	}
	m.compete(self, claim, nil, woken)
	return err
}

// withdraw takes a waiter out of the set, unless a signal has moved it.
func (m *Monitor) withdraw(set *WaitSet, w *waiter) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w.list != &set.waiters {
		pathSignalBeatsCancel.Hit()
		return false
	}
	pathWaitCancelled.Hit()
	m.removeWaiter(set, w)
	return true
}

// Signal moves the oldest waiter, or all, to the entry list. It wakes nobody,
// since the caller holds the lock: its release does.
func (m *Monitor) Signal(set *WaitSet, all bool) {
	if set.length.Load() == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	var moved int32
	for w := set.waiters.first; w != nil && (all || moved == 0); w = set.waiters.first {
		pathSignal.Hit()
		m.removeWaiter(set, w)
		if m.entries.first != nil { // the usual lone waiter is spared two looks at the clock
			w.startClock()
		}
		m.entries.insertAfter(m.entries.last, w)
		moved++
	}
	if moved > 0 {
		m.blocked.Add(moved)
		m.askHolderToWake()
	}
}

// Wait is await on the one wait set of a monitor, whose recursions it puts
// aside meanwhile. See inflate for own.
func Wait(ctx context.Context, word *seam.Uint64, own *Monitor, held, claim uint64) error {
	m := Inflate(word, KindMonitor, own)
	defer m.Unpin()
	if recursions := m.Recursions.Load(); recursions != 0 {
		m.Recursions.Store(0)
		defer m.Recursions.Store(recursions)
	}
	return m.Await(ctx, &m.waitSet, held, claim)
}

// Notify is Signal on the one wait set of a monitor. The caller holds the lock.
func Notify(word *seam.Uint64, all bool) {
	// A waiter inflates before it releases the lock, and keeps its pin.
	if word.Load()&MarkInflated == 0 {
		return
	}
	if m := Find(word); m != nil {
		m.Signal(&m.waitSet, all)
	}
}
