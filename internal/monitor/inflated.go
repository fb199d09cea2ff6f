package monitor

import (
	"context"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// Monitor is the inflated part of a lock: the goroutines that wait for it.
// Whether the lock is held stays in the mark word, so inflation and deflation
// never involve the holder.
//
// A waiter pushes itself on the contention stack, which is drained into the
// entry list, oldest first. It stays there until it has the lock or gives up.
// Only the first entry, the successor, is ever woken or looks at the word.
//
// No wake-up is lost, because while anyone is queued one of these holds:
//
//   - the successor is awake or has a permit, and looks at the word again
//     before it parks;
//   - the word is held and has MarkWake, so its release calls WakeSuccessor;
//   - a goroutine is in WakeSuccessor or leave, which restore one of the above.
type Monitor struct {
	word *seam.Uint64 // set once, with kind
	kind Kind
	pins int // guarded by the shard's lock

	contention seam.Pointer[waiter] // anyone pushes; emptied under mu
	blocked    seam.Int32           // waiters on the stack and the entry list

	// Recursions is the owner's count of the re-entries that its word has no room for.
	Recursions seam.Int64

	mu          seam.Mutex
	entries     waiterList  // guarded by mu
	reservation reservation // guarded by mu
	waitSet     WaitSet     // of a Monitor; guarded by mu
	conditions  []*WaitSet  // of a ReentrantLock, those with waiters; guarded by mu
}

// Kind is the sort of lock that a monitor serves.
type Kind uint8

// The kinds of lock.
const (
	KindBin Kind = iota // its word names no owner
	KindMonitor
	KindBarging
	KindFair // newcomers do not overtake its queue
)

// Acquire queues the caller, which has pinned m, until it has the lock or ctx
// ends.
func (m *Monitor) Acquire(ctx context.Context, claim uint64) error {
	self := newWaiter(false)
	m.push(self)
	if !m.compete(self, claim, ctx.Done(), false) {
		return ctx.Err()
	}
	return nil
}

// Blocked returns how many goroutines are queued for the lock.
func (m *Monitor) Blocked() int { return int(m.blocked.Load()) }

// Waiting returns how many goroutines wait to be notified.
func (m *Monitor) Waiting() int { return m.waitSet.Len() }

func (m *Monitor) push(w *waiter) {
	w.startClock()
	m.blocked.Add(1)
	for {
		w.next = m.contention.Load()
		if m.contention.CompareAndSwap(w.next, w) {
			return
		}
	}
}

// drain moves the contention stack to the end of the entry list. The caller
// holds mu.
func (m *Monitor) drain() {
	if m.contention.Load() == nil {
		return
	}
	last := m.entries.last
	for w := m.contention.Swap(nil); w != nil; {
		older := w.next
		m.entries.insertAfter(last, w)
		w = older
	}
}

// isSuccessor reports whether w is the oldest waiter, as it then stays.
func (m *Monitor) isSuccessor(w *waiter) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	return m.entries.first == w
}

// compete takes the lock for a queued waiter, or reports false once done is
// closed. Either way the waiter has left the queue and is recycled. woken says
// that it has just been woken, so is the successor.
func (m *Monitor) compete(self *waiter, claim uint64, done <-chan struct{}, woken bool) bool {
	defer m.leave(self)
	if !woken && !m.isSuccessor(self) {
		if woken = m.park(self, done); !woken {
			return false
		}
	}
	for wakeUps := 0; ; woken = true {
		if woken && self.clocked {
			wakeUps++
			m.reserveIfStarving(self, wakeUps)
		}
		// A barging waiter that has not slept has just spun.
		if (woken || m.kind == KindFair) && m.grab(claim) || m.claimOrAsk(claim) {
			return true
		}
		if !self.clocked {
			self.startClock()
		}
		if !m.park(self, done) {
			return false
		}
	}
}

// grab spins for the lock, which would otherwise lie idle while the successor
// was woken again. Any reservation is the successor's to use.
func (m *Monitor) grab(claim uint64) bool {
	return !testmode.Tiny && (tryClaimUnless(m.word, claim, MarkHeld) || shardOf(m.word).spin(m.word, claim, MarkHeld))
}

// claimOrAsk takes the lock, or else sets MarkWake in a step that also proves
// it still held: after a blind write the release might already be past.
func (m *Monitor) claimOrAsk(claim uint64) (claimed bool) {
	for {
		mark := m.word.Load()
		next := mark | MarkWake
		if claimed = mark&MarkHeld == 0; claimed {
			next = mark + claim
		}
		if next == mark || m.word.CompareAndSwap(mark, next) {
			return claimed
		}
	}
}

// park sleeps until the waiter is woken, or reports false once done is closed.
func (m *Monitor) park(self *waiter, done <-chan struct{}) bool {
	pathPark.Hit()
	s := shardOf(m.word)
	s.parks.Add(1)
	if self.parker.Park(self.durable, done) {
		s.successorRuns()
		return true
	}
	pathCancel.Hit()
	return false
}

// leave takes a waiter off the queue, and recycles it. It may have used up the
// wake-up that the others depend on, so it arranges the next one.
func (m *Monitor) leave(self *waiter) {
	var pending seam.PendingWake
	m.mu.Lock()
	m.drain()
	m.uncover(self)
	m.entries.remove(self)
	m.blocked.Add(-1)
	shardOf(m.word).successorRuns()
	if successor := m.entries.first; successor != nil && !m.askHolderToWake() {
		pathPassOn.Hit()
		pending = m.offer(successor)
	}
	m.mu.Unlock()
	pending.Wake()
	idleWaiters.Put(self)
}

// offer begins to wake the successor. The caller holds mu.
func (m *Monitor) offer(successor *waiter) seam.PendingWake {
	shardOf(m.word).successorWoken()
	return successor.parker.Offer()
}

// askHolderToWake sets MarkWake, or reports false if nobody holds the lock.
func (m *Monitor) askHolderToWake() bool {
	for {
		mark := m.word.Load()
		if mark&MarkHeld == 0 {
			return false
		}
		if mark&MarkWake != 0 || m.word.CompareAndSwap(mark, mark|MarkWake) {
			return true
		}
	}
}

func (m *Monitor) wakeFirst() {
	var pending seam.PendingWake
	m.mu.Lock()
	m.drain()
	if successor := m.entries.first; successor != nil {
		pending = m.offer(successor)
	}
	m.mu.Unlock()
	pending.Wake()
}
