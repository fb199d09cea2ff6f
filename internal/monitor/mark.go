package monitor

import (
	"context"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// The top four bits of a mark word.
//
// The other 60 bits belong to the lock that embeds the word. A shared word is
// changed only by read-modify-write, so no party erases another's bit.
const (
	// MarkHeld is set by the goroutine that takes the lock. As the top bit, it
	// can be cleared by an addition that carries into no other.
	MarkHeld uint64 = 1 << 63
	// MarkStarving keeps the lock for the queue, in starvation mode. It changes
	// only under the lock of that queue.
	MarkStarving uint64 = 1 << 62
	// MarkWake obliges whoever next releases the lock to call [WakeSuccessor].
	MarkWake uint64 = 1 << 61
	// MarkInflated says that the side table has a monitor for the word. It
	// changes only under the lock of that table's shard.
	MarkInflated uint64 = 1 << 60

	// MarkBusy covers the bits that turn a newcomer away.
	MarkBusy = MarkHeld | MarkStarving
	// MarkPayload covers the bits that belong to the embedding lock.
	MarkPayload = MarkInflated - 1
)

// Spin is a newcomer's bounded try to set [MarkHeld]. It never parks.
func Spin(word *seam.Uint64) bool { return spinFor(word, MarkHeld) }

func spinFor(word *seam.Uint64, claim uint64) bool {
	return word.Load()&MarkStarving == 0 && shardOf(word).spinner.AsNewcomer(park.Always, func() bool { return TryClaim(word, claim) })
}

// Enter follows a [Spin] that failed: it inflates a bin's word and parks, until
// it can set [MarkHeld] or ctx ends.
func Enter(ctx context.Context, word *seam.Uint64) error {
	return queueFor(ctx, word, MarkHeld, Subject{Kind: KindBin}, nil)
}

// Acquire spins and then parks, until it can add claim, which includes
// [MarkHeld], to the word, or ctx ends. See [Inflate] for own.
func Acquire(ctx context.Context, word *seam.Uint64, claim uint64, subject Subject, own *Monitor) error {
	if spinFor(word, claim) {
		return nil
	}
	return queueFor(ctx, word, claim, subject, own)
}

func queueFor(ctx context.Context, word *seam.Uint64, claim uint64, subject Subject, own *Monitor) error {
	m := Inflate(word, subject, own)
	defer m.Unpin()
	return m.acquire(ctx, claim)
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
	m := Find(word)
	if m == nil {
		pathWakeDeflated.Hit()
		return
	}
	m.WakeFirst()
}

// TryClaim takes the lock unless it sees it busy.
func TryClaim(word *seam.Uint64, claim uint64) bool { return TryClaimUnless(word, claim, MarkBusy) }

// TryClaimUnless takes the lock unless it sees a bit of busy.
func TryClaimUnless(word *seam.Uint64, claim, busy uint64) bool {
	for {
		mark := word.Load()
		if mark&busy != 0 {
			return false
		}
		if word.CompareAndSwap(mark, mark+claim) {
			return true
		}
	}
}

// Release gives up a lock by taking claim back out of its word.
func Release(word *seam.Uint64, claim uint64) { releaseOr(word, claim, WakeSuccessor) }

func releaseOr(word *seam.Uint64, claim uint64, wake func(*seam.Uint64)) {
	if word.Add(-claim)&MarkWake != 0 {
		wake(word)
	}
}
