package monitor

import (
	"context"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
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
	// Recursions is the owner's count of the re-entries that its word has no
	// room for.
	Recursions seam.Int64

	word    *seam.Uint64 // set once, with subject and shard
	subject Subject
	shard   *shard
	pins    seam.Int32 // goes to and from zero only under the shard's lock

	contention seam.Pointer[park.Waiter] // anyone pushes; emptied under mu
	// mayNotify is false only if the wait set is empty. The lock itself guards it.
	mayNotify bool

	mu               seam.Mutex
	entries, waitSet park.List           // guarded by mu
	starvation       park.StarvationMode // guarded by mu
}

// Subject says what a mark word locks, for a dump.
type Subject struct {
	Kind Kind
	Key  Key // for KindKey
}

// Key holds the key of a lock, which stays as it is while anyone waits.
type Key interface{ Copy() any }

// Kind is a sort of lock.
type Kind uint8

// The kinds of lock. Only the word of KindMonitor names an owner.
const (
	KindBin Kind = iota
	KindKey
	KindMonitor
)

// acquire queues the caller, which has pinned m, until it has the lock or ctx
// ends.
func (m *Monitor) acquire(ctx context.Context, claim uint64) error {
	self := park.ForLock(seam.GoID(), false)
	m.push(self)
	acquired := m.compete(self, claim, ctx.Done(), false)
	// Look at the context after taking the lock. A look before it could miss a
	// cancellation that came ahead of the unlock.
	err := ctx.Err()
	if acquired && err != nil {
		pathCancelBeatsUnlock.Hit()
		Release(m.word, claim)
	}
	return err
}

// Lengths returns how many goroutines are queued for the lock, and how many
// wait to be notified.
func (m *Monitor) Lengths() (blocked, waiting int) {
	m.lockQueues()
	defer m.mu.Unlock()
	return m.entries.Len(), m.waitSet.Len()
}

func (m *Monitor) push(w *park.Waiter) {
	for {
		w.Below = m.contention.Load()
		if m.contention.CompareAndSwap(w.Below, w) {
			return
		}
	}
}

// lockQueues locks mu, and drains the contention stack into the entry list.
func (m *Monitor) lockQueues() {
	m.mu.Lock()
	if m.contention.Load() != nil {
		m.entries.AppendStack(m.contention.Swap(nil))
	}
}

// isSuccessor reports whether w is the oldest waiter, as it then stays.
func (m *Monitor) isSuccessor(w *park.Waiter) bool {
	m.lockQueues()
	defer m.mu.Unlock()
	return m.entries.First() == w
}

// compete takes the lock for a queued waiter, or reports false once done is
// closed. Either way the waiter has left the queue and is recycled. woken says
// that it has just been woken, so is the successor.
func (m *Monitor) compete(self *park.Waiter, claim uint64, done <-chan struct{}, woken bool) bool {
	defer m.leave(self)
	// A successor that has not slept has just spun.
	if !woken && m.isSuccessor(self) && m.claimOrAsk(claim) {
		return true
	}
	for woken || self.Park(&m.shard.spinner, done) {
		if m.word.Load()&MarkStarving == 0 && self.WokeStarving() {
			m.barNewcomers()
		}
		if m.shard.spinner.AsSuccessor(func() bool { return TryClaimUnless(m.word, claim, MarkHeld) }) || m.claimOrAsk(claim) {
			return true
		}
		self.StartClock()
		woken = false
	}
	return false
}

func (m *Monitor) barNewcomers() {
	m.lockQueues()
	defer m.mu.Unlock()
	if m.starvation.Begin(&m.entries) {
		m.word.Or(MarkStarving)
	}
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

// leave takes a waiter off the queue, and recycles it. It may have used up the
// wake-up that the others depend on, so it arranges the next one.
func (m *Monitor) leave(self *park.Waiter) {
	var pending seam.PendingWake
	m.lockQueues()
	if m.starvation.EndsWith(self) {
		m.word.And(^MarkStarving)
	}
	m.entries.Remove(self)
	m.shard.spinner.SuccessorRuns()
	if m.entries.Len() > 0 && !m.askHolderToWake() {
		pathPassOn.Hit()
		pending = m.offer()
	}
	m.mu.Unlock()
	pending.Wake()
	self.Recycle()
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

// WakeFirst wakes the successor, if there is one.
func (m *Monitor) WakeFirst() {
	m.lockQueues()
	pending := m.offer()
	m.mu.Unlock()
	pending.Wake()
}

func (m *Monitor) offer() seam.PendingWake { return m.entries.OfferToFirst(&m.shard.spinner) }
