package monitorcore

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// ErrNotOwner is what a panic wraps when a goroutine unlocks, waits or
// notifies without holding the lock. The lock is unharmed.
var ErrNotOwner = errors.New("the goroutine does not hold the lock")

// The payload of a word that has an owner, all zero while it is free:
//
//	bits 44-59  the owner's id, high part
//	bits 32-43  re-entries, in a Monitor; only the owner changes them
//	bits 1-31   the owner's id, low part
//	bit 0       set if the high part is not zero
//
// So the low half alone identifies any of the first two billion goroutines.
const (
	lowIDBits   = 31
	highIDShift = 44
	maxID       = 1<<47 - 1
	wideID      = 1

	reentryShift = 32
	reentryBits  = 1<<(highIDShift-reentryShift) - 1

	claimMask = monitor.MarkHeld | monitor.MarkPayload&^(reentryBits<<reentryShift)
)

// owned is what a dump is told of a mark word that has an owner.
var owned = monitor.Subject{Kind: monitor.KindMonitor}

// claimOf returns what a goroutine adds to a word to take it.
func claimOf(id int64) uint64 {
	if id>>lowIDBits != 0 {
		return wideClaim(id)
	}
	return monitor.MarkHeld | uint64(id)<<1
}

func wideClaim(id int64) uint64 {
	if id > maxID {
		panic("monitorcore: goroutine id does not fit in 47 bits")
	}
	return monitor.MarkHeld | uint64(id)>>lowIDBits<<highIDShift | uint64(uint32(id)<<1) | wideID
}

// claimAt takes a word that is exactly free, for an id with no high part. A
// constant is quicker to swap than whatever the load returned.
func claimAt(word *seam.Uint64, free uint64, id int64) bool {
	return id>>lowIDBits == 0 && word.Load() == free && word.CompareAndSwap(free, monitor.MarkHeld|free|uint64(id)<<1)
}

// ownerOf returns the id of the goroutine that holds a word, or 0.
func ownerOf(mark uint64) int64 {
	id := int64(mark&monitor.MarkPayload>>highIDShift<<lowIDBits | uint64(uint32(mark)>>1))
	if mark&claimMask != claimOf(id) {
		return 0 // free, or a header that is about to be displaced
	}
	return id
}

// holds reports whether the word bears the caller's claim. Only the caller
// adds or removes that, so the answer cannot go stale.
func holds(word *seam.Uint64, claim uint64) bool { return word.Load()&claimMask == claim }

// surelyHolds is holds from the low half alone. It is false for a wide id,
// which must take the slow paths.
func surelyHolds(word *seam.Uint64, id int64) bool {
	return uint64(lowHalf(word)) == uint64(id)<<1
}

// mustHold returns the caller's claim, or panics if the word does not bear it.
func mustHold(word *seam.Uint64, id int64, operation string) uint64 {
	claim := claimOf(id)
	if !holds(word, claim) {
		panic(notOwner(operation))
	}
	return claim
}

func notOwner(operation string) error {
	return fmt.Errorf("monitorcore: %s in goroutine %d: %w", operation, seam.GoID(), ErrNotOwner)
}

// contextErr is ctx.Err with a clear panic for nil.
func contextErr(ctx context.Context) error {
	if ctx == nil {
		panic("monitorcore: nil context")
	}
	return ctx.Err()
}

// identityHash returns 31 bits, never all zero, that depend only on where the
// word lives. Unlike a cast, reflect forces it off the stack, where it could move.
func identityHash(word *seam.Uint64) uint32 {
	return max(uint32(monitor.Scatter(reflect.ValueOf(word).Pointer())>>33), 1)
}

func notify(word *seam.Uint64, all bool) {
	if id := seam.GoID(); !surelyHolds(word, id) {
		mustHold(word, id, "Notify")
	}
	monitor.Notify(word, all)
}
