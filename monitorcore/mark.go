package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/seam"
)

// The top four bits of a mark word. With [Enter] and [WakeSuccessor] they are
// exported for package binlock only, and may change.
//
// The other 60 bits belong to the lock that embeds the word. A shared word is
// changed only by read-modify-write, so no party erases another's bit.
const (
	// MarkHeld is set by the goroutine that takes the lock. As the top bit, it
	// can be cleared by an addition that carries into no other.
	MarkHeld uint64 = 1 << 63
	// MarkReserved keeps the lock for a starving successor, which alone sets
	// and clears it.
	MarkReserved uint64 = 1 << 62
	// MarkWake obliges whoever next releases the lock to call [WakeSuccessor].
	MarkWake uint64 = 1 << 61
	// markInflated says that the side table has a monitor for the word. It
	// changes only under the lock of that table's shard.
	markInflated uint64 = 1 << 60

	// MarkBusy covers the bits that turn a newcomer away.
	MarkBusy = MarkHeld | MarkReserved
	// MarkPayload covers the bits that belong to the embedding lock.
	MarkPayload = markInflated - 1
)

// Enter is the slow path of a lock: it spins, then inflates the word and
// parks, until it can add claim to the word or ctx ends. The claim includes
// [MarkHeld].
func Enter(ctx context.Context, word *seam.Uint64, claim uint64) error {
	if spinFor(word, claim) {
		return nil
	}
	self := newWaiter(ctx.Done() != nil)
	m := inflate(word)
	defer m.unpin()
	m.push(self)
	if !m.compete(self, claim, ctx.Done()) {
		return ctx.Err()
	}
	return nil
}

// WakeSuccessor is the slow path of an unlock, for a goroutine that has
// released the lock and seen [MarkWake] in the same atomic step.
func WakeSuccessor(word *seam.Uint64) {
	// Clear the bit, then look for the monitor. Whoever relied on the bit was
	// queued before this, so is found. In the other order the monitor could be
	// replaced in between, and the bit of the new one's waiter be erased.
	if word.And(^MarkWake)&MarkWake == 0 {
		return
	}
	m := findMonitor(word)
	if m == nil {
		pathWakeDeflated.Hit()
		return
	}
	m.wakeFirst()
}

// tryClaim takes the lock unless it sees it busy.
func tryClaim(word *seam.Uint64, claim uint64) bool {
	for {
		mark := word.Load()
		if mark&MarkBusy != 0 {
			return false
		}
		if word.CompareAndSwap(mark, mark+claim) {
			return true
		}
	}
}
