package monitor

import (
	"context"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// Wait takes held out of the word, waits for a notification or the end of ctx,
// and in either case takes the lock again by adding claim. It puts the
// monitor's recursions aside meanwhile. The caller holds the lock. Wait returns
// nil if and only if it consumed a notification. See [Inflate] for own.
func Wait(ctx context.Context, word *seam.Uint64, own *Monitor, held, claim uint64) (err error) {
	m := Inflate(word, Subject{Kind: KindMonitor}, own)
	defer m.Unpin()
	if recursions := m.Recursions.Load(); recursions != 0 {
		m.Recursions.Store(0)
		defer m.Recursions.Store(recursions)
	}

	// Join the set, then release: a notifier needs the lock, so it finds us.
	self := park.ForSignal(seam.GoID())
	m.lockQueues()
	m.waitSet.Append(self)
	m.mayNotify = true
	// This is Release, for a caller that has mu. MarkWake stays set for the next in
	// line, which saves clearing and setting it at each step down a queue. A waiter
	// that has set it has been through mu, so is in the entry list.
	var pending seam.PendingWake
	if word.Add(-held)&MarkWake != 0 {
		pending = m.offer()
	}
	m.mu.Unlock()
	pending.Wake()

	woken := self.Park(&m.shard.spinner, ctx.Done())
	if !woken && m.withdraw(self) {
		err = ctx.Err()
	}
	m.compete(self, claim, nil, woken)
	return err
}

func (m *Monitor) withdraw(w *park.Waiter) bool {
	m.lockQueues()
	defer m.mu.Unlock()
	return m.waitSet.Withdraw(&m.entries, w)
}

// Notify moves the oldest waiter, or all, to the entry list. It wakes nobody,
// since the caller holds the lock: its release does.
func Notify(word *seam.Uint64, all bool) {
	// A waiter inflates before it releases the lock, and keeps its pin.
	if word.Load()&MarkInflated == 0 {
		return
	}
	if m := Find(word); m != nil && m.mayNotify {
		m.notify(all)
	}
}

func (m *Monitor) notify(all bool) {
	m.lockQueues()
	defer m.mu.Unlock()
	if m.waitSet.Signal(&m.entries, all) > 0 {
		m.askHolderToWake()
	}
	m.mayNotify = m.waitSet.Len() > 0
}
