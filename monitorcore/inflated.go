package monitorcore

import (
	"context"
	"time"

	"github.com/concurrent/concurrent/internal/seam"
)

// starvationLimit is how long newcomers may overtake a waiter.
const starvationLimit = time.Millisecond

// monitor is the inflated part of a lock: the goroutines that wait for it.
// Whether the lock is held stays in the mark word, so inflation and deflation
// never involve the holder.
//
// A waiter pushes itself on the contention stack, which is drained into the
// entry list, oldest first. It stays there until it has the lock or gives up.
// Only the first entry, the successor, is ever woken.
//
// No wake-up is lost, because while anyone is queued one of these holds:
//
//   - the successor is awake or has a permit, and looks at the word again
//     before it parks;
//   - the word is busy and has MarkWake, so its release calls WakeSuccessor;
//   - a goroutine is in WakeSuccessor or leave, which restore one of the above.
type monitor struct {
	word *seam.Uint64 // set once, with kind
	kind kind
	pins int // guarded by the shard's lock

	contention seam.Pointer[waiter] // anyone pushes; emptied under mu
	blocked    seam.Int32           // waiters on the stack and the entry list
	recursions seam.Int64           // the owner's re-entries that overflowed the word

	mu         seam.Mutex
	entries    waiterList // guarded by mu
	waitSet    waitSet    // of a Monitor; guarded by mu
	conditions []*waitSet // of a ReentrantLock, those with waiters; guarded by mu
}

// kind is the sort of lock that a monitor serves.
type kind uint8

const (
	kindBin kind = iota // its word names no owner
	kindMonitor
	kindBarging
	kindFair // only the successor may take the lock
)

// acquire queues the caller, which has pinned m, until it has the lock or ctx
// ends.
func (m *monitor) acquire(ctx context.Context, claim uint64) error {
	self := newWaiter(false)
	m.push(self)
	if !m.compete(self, claim, ctx.Done(), false) {
		return ctx.Err()
	}
	return nil
}

func (m *monitor) push(w *waiter) {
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
func (m *monitor) drain() {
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
func (m *monitor) isSuccessor(w *waiter) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	return m.entries.first == w
}

// compete takes the lock for a queued waiter, or reports false once done is
// closed. Either way the waiter has left the queue and is recycled. first says that it is
// known to be the successor, as any waiter that was woken is.
func (m *monitor) compete(self *waiter, claim uint64, done <-chan struct{}, first bool) bool {
	defer m.leave(self)
	if m.kind == kindFair && !first {
		if !m.isSuccessor(self) && !m.park(self, done) {
			return false
		}
		first = true
	}
	if first && m.grab(claim) {
		return true
	}

	since := seam.Now()
	var reserve uint64 // MarkReserved once starving; only the successor starves
	for reserved := uint64(0); ; reserved = reserve {
		if reserved == 0 && first && (seam.Tiny || seam.Now()-since >= starvationLimit) {
			reserve = MarkReserved
		}
		if m.claimOrAsk(claim, reserved, reserve) {
			return true
		}
		if reserve != 0 {
			pathReserve.Hit()
		}
		if !m.park(self, done) {
			if reserve != 0 {
				pathCancelReserved.Hit()
				m.word.And(^MarkReserved)
			}
			return false
		}
		if first = true; reserve == 0 && m.grab(claim) {
			return true
		}
	}
}

// grab is the successor's turn at the lock. Newcomers may be running through
// it, so it spins.
func (m *monitor) grab(claim uint64) bool {
	return !seam.Tiny && (tryClaim(m.word, claim) || spinFor(m.word, claim))
}

// claimOrAsk takes the lock, or else sets MarkWake and reserve in a step that
// also proves the lock still busy: after a blind write the release might
// already be past. reserved is MarkReserved if the caller has set that before.
func (m *monitor) claimOrAsk(claim, reserved, reserve uint64) (claimed bool) {
	for {
		mark := m.word.Load()
		next := mark | MarkWake | reserve
		if claimed = mark&MarkBusy == reserved; claimed {
			next = mark - reserved + claim
		}
		if next == mark || m.word.CompareAndSwap(mark, next) {
			return claimed
		}
	}
}

// park sleeps until the waiter is woken, or reports false once done is closed.
func (m *monitor) park(self *waiter, done <-chan struct{}) bool {
	pathPark.Hit()
	shardOf(m.word).parks.Add(1)
	if self.parker.Park(self.durable, done) {
		return true
	}
	pathCancel.Hit()
	return false
}

// leave takes a waiter off the queue, and recycles it. It may have used up the
// wake-up that the others depend on, so it arranges the next one.
func (m *monitor) leave(self *waiter) {
	var wakening seam.Wakening
	m.mu.Lock()
	m.drain()
	m.entries.remove(self)
	m.blocked.Add(-1)
	if successor := m.entries.first; successor != nil && !m.askHolderToWake() {
		pathPassOn.Hit()
		wakening = successor.parker.Offer()
	}
	m.mu.Unlock()
	wakening.Wake()
	idleWaiters.Put(self)
}

// askHolderToWake sets MarkWake, or reports false if nobody holds the lock.
func (m *monitor) askHolderToWake() bool {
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

func (m *monitor) wakeFirst() {
	var wakening seam.Wakening
	m.mu.Lock()
	m.drain()
	if successor := m.entries.first; successor != nil {
		wakening = successor.parker.Offer()
	}
	m.mu.Unlock()
	wakening.Wake()
}
