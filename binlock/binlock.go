// Package binlock is the mark word of one bin of the map: a lock for writers
// and a version for readers, in eight bytes. It is a building block of package
// chm, and may change.
//
// Taking a free lock is one compare-and-swap and releasing it one addition,
// both inlined. A contender spins, and then waits in a monitor that package
// monitor keeps in a side table for as long as anyone waits.
//
//	held reserved wake inflated | version (60 bits)
//	 0      0      0      0       free
//	 1      0      0      0       locked, and nobody is queued
//	 1      0      1      1       locked; the unlock must wake a waiter
//	 any    0      0      1       a waiter is awake; newcomers may overtake it
//	 any    1      any    1       kept for waiters that have starved
//
// Only the holder changes the version, which survives every state.
package binlock

import (
	"context"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

const (
	held        = monitor.MarkHeld
	busy        = monitor.MarkBusy
	versionMask = monitor.MarkPayload
)

// Word is a lock and a version. The zero value is unlocked. It has no owner:
// any goroutine may unlock it, and it is not reentrant.
type Word struct{ bits seam.Uint64 }

// Mark is a reading of a Word.
type Mark uint64

// Locked reports whether the lock was held, or being handed to a waiter.
func (m Mark) Locked() bool { return uint64(m)&busy != 0 }

// Version returns how often the word had been advanced.
func (m Mark) Version() uint64 { return uint64(m) & versionMask }

// Load reads the word.
func (w *Word) Load() Mark { return Mark(w.bits.Load()) }

// Unchanged reports whether the version is still m's, whatever the lock bits.
func (w *Word) Unchanged(m Mark) bool { return (w.bits.Load()^uint64(m))&versionMask == 0 }

// InitLocked locks a new word that no other goroutine can reach yet.
func (w *Word) InitLocked() { seam.InitUint64(&w.bits, held) }

// TryLockAt takes the lock if m is unlocked and the word still equals m.
func (w *Word) TryLockAt(m Mark) bool {
	return uint64(m)&busy == 0 && w.bits.CompareAndSwap(uint64(m), uint64(m)|held)
}

// TryLock takes the lock unless it sees it held. It never waits, and so never
// queues: to have a chance at a busy lock it overtakes even starving waiters.
// Their successor then finds the lock held, and asks the holder to wake it.
func (w *Word) TryLock() bool {
	for m := w.bits.Load(); m&held == 0; m = w.bits.Load() {
		if w.bits.CompareAndSwap(m, m|held) {
			return true
		}
	}
	return false
}

// Lock takes the lock, waiting if need be.
func (w *Word) Lock() { w.lockOr((*Word).lockSlow) }

// lockOr takes its slow path as a parameter because the inliner charges less
// for such a call, which brings Lock within its budget.
func (w *Word) lockOr(slow func(*Word)) {
	if m := w.bits.Load(); m&busy != 0 || !w.bits.CompareAndSwap(m, m|held) {
		slow(w)
	}
}

//go:noinline
func (w *Word) lockSlow() {
	if !monitor.Spin(&w.bits) {
		_ = monitor.Enter(context.Background(), &w.bits) // the context never ends
	}
}

// LockContext takes the lock, or returns ctx.Err() if ctx ends first or has
// already ended.
func (w *Word) LockContext(ctx context.Context) error {
	if err := ctx.Err(); err != nil || w.TryLockAt(w.Load()) || monitor.Spin(&w.bits) {
		return err
	}
	return monitor.Enter(ctx, &w.bits)
}

// Unlock releases the lock and leaves the version as it is.
func (w *Word) Unlock() { w.release(held, (*Word).unlockSlow) }

// UnlockAdvance releases the lock and advances the version in one step.
func (w *Word) UnlockAdvance() { w.release(held+1, (*Word).unlockSlow) }

// Advance advances the version. The caller holds the lock, and keeps it.
func (w *Word) Advance() { w.bits.Add(1) }

// release adds delta, which flips the held bit. See lockOr on slow.
func (w *Word) release(delta uint64, slow func(*Word, uint64)) {
	if m := w.bits.Add(delta); m&(held|monitor.MarkWake) != 0 {
		slow(w, m)
	}
}

//go:noinline
func (w *Word) unlockSlow(m uint64) {
	if m&held != 0 {
		w.Unlock() // the flip took a free lock
		panic("binlock: unlock of a free bin")
	}
	monitor.WakeSuccessor(&w.bits)
}
