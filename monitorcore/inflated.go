package monitorcore

import (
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
	word *seam.Uint64
	pins int // guarded by the shard's lock

	contention seam.Pointer[waiter] // anyone pushes; emptied under mu

	mu      seam.Mutex
	entries waiterList // guarded by mu
}

func (m *monitor) push(w *waiter) {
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

// compete takes the lock for a queued waiter, or reports false once done is
// closed. Either way the waiter has left the queue.
func (m *monitor) compete(self *waiter, claim uint64, done <-chan struct{}) bool {
	defer m.leave(self)
	var (
		since    = seam.Now()
		starving bool
		reserved uint64 // MarkReserved once this waiter has set it
	)
	for {
		mark := m.word.Load()
		if mark&MarkBusy == reserved {
			if m.word.CompareAndSwap(mark, mark-reserved+claim) {
				return true
			}
			continue
		}
		// Ask for a wake-up in a step that also proves the lock still busy.
		// After a blind write the release might already be past.
		asking := mark | MarkWake
		if starving {
			asking |= MarkReserved
		}
		if asking != mark && !m.word.CompareAndSwap(mark, asking) {
			continue
		}
		if starving {
			pathReserve.Hit()
			reserved = MarkReserved
		}

		pathPark.Hit()
		shardOf(m.word).parks.Add(1)
		if !self.parker.Park(done) {
			pathCancel.Hit()
			if reserved != 0 {
				pathCancelReserved.Hit()
				m.word.And(^MarkReserved)
			}
			return false
		}
		// Only the successor is woken, so at most one waiter reserves.
		if reserved == 0 && (tryClaim(m.word, claim) || !seam.Tiny && spinFor(m.word, claim)) {
			return true
		}
		starving = seam.Tiny || seam.Now()-since >= starvationLimit
	}
}

// leave takes a waiter off the queue. It may have used up the wake-up that the
// others depend on, so it arranges the next one.
func (m *monitor) leave(self *waiter) {
	m.mu.Lock()
	m.drain()
	m.entries.remove(self)
	successor := m.entries.first
	m.mu.Unlock()
	if successor != nil && !m.askHolderToWake() {
		pathPassOn.Hit()
		successor.parker.Unpark()
	}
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
	m.mu.Lock()
	m.drain()
	successor := m.entries.first
	m.mu.Unlock()
	if successor != nil {
		successor.parker.Unpark()
	}
}
