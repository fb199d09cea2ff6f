// Package binlock is the mark word of one bin of the map: a lock for writers,
// and a version and a label for readers, in eight bytes. It is a building block
// of package chm, and may change.
//
// Taking a free lock is one compare-and-swap and releasing it one addition. A
// contender spins, and then inflates the word: it waits in a monitor, which a
// side table keeps for as long as anyone waits.
//
//	held reserved wake inflated | carry | version (37 bits) | label (22 bits)
//	 0      0      0      0       free
//	 1      0      0      0       locked, and nobody is queued
//	 1      0      1      1       locked; the unlock must wake a waiter
//	 any    0      0      1       a waiter is awake; newcomers may overtake it
//	 any    1      any    1       kept for waiters that have starved
//
// Only the holder changes the version and the label, which survive every state.
// The label means nothing here. The version wraps into the carry, which the next
// unlock clears. To mistake one version for another, a reader would have to sleep
// through an exact multiple of 2^37 writes to its bin.
package binlock

import (
	"context"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

const (
	// LabelBits is the width of the label, at the bottom of a Mark.
	LabelBits = 22
	// Held is set in the Mark of a locked word.
	Held = Mark(held)

	held        = monitor.MarkHeld
	busy        = monitor.MarkBusy
	labelMask   = 1<<LabelBits - 1
	oneVersion  = 1 << LabelBits
	carry       = (monitor.MarkPayload + 1) / 2
	versionMask = carry - oneVersion
)

// Word is a lock, a version and a label. The zero value is unlocked. It has no
// owner: any goroutine may unlock it, and it is not reentrant.
type Word struct{ bits seam.Uint64 }

// Mark is a reading of a Word.
type Mark uint64

// Locked reports whether the lock was held, or being handed to a waiter.
func (m Mark) Locked() bool { return uint64(m)&busy != 0 }

// Version returns how often the word had been advanced.
func (m Mark) Version() uint64 { return uint64(m) & versionMask >> LabelBits }

// Label returns what the last holder to set a label set.
func (m Mark) Label() uint64 { return uint64(m) & labelMask }

// Read is w.Load, in a form that inlines in any package.
func Read[P *Word](w P) Mark { return Mark(seam.Load(&(*Word)(w).bits)) }

// Reread is Read, after all earlier plain reads.
func Reread[P *Word](w P) Mark { return Mark(seam.Reload(&(*Word)(w).bits)) }

// Load reads the word.
func (w *Word) Load() Mark { return Mark(w.bits.Load()) }

// Unchanged reports whether the version is still m's, whatever the lock bits.
func (w *Word) Unchanged(m Mark) bool { return (w.bits.Load()^uint64(m))&versionMask == 0 }

// InitLocked locks a new word that no other goroutine can reach yet.
func (w *Word) InitLocked() { seam.InitUint64(&w.bits, held) }

// InitLabel labels such a word.
func (w *Word) InitLabel(label uint64) { seam.InitUint64(&w.bits, label) }

// TryLockAt takes the lock if m is unlocked and the word still equals m.
func (w *Word) TryLockAt(m Mark) bool { return TryLockAt(w, m) }

// TryLockAt is w.TryLockAt, in a form that inlines in any package.
func TryLockAt[P *Word](w P, m Mark) bool {
	return uint64(m)&busy == 0 && seam.CompareAndSwap(&(*Word)(w).bits, uint64(m), uint64(m)|held)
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

// Spin tries for the lock for some microseconds at most, without parking.
func (w *Word) Spin() bool { return w.TryLockAt(w.Load()) || monitor.Spin(&w.bits) }

// Enter follows a failed Spin. It inflates the word and parks until it has the
// lock, or returns ctx.Err() if ctx ends first.
func (w *Word) Enter(ctx context.Context) error { return monitor.Enter(ctx, &w.bits) }

// A Release is what an unlock does besides unlocking. The zero Release does nothing.
type Release uint64

// Advancing is a Release that advances the version.
const Advancing Release = oneVersion

// Relabelling returns a Release that advances the version and sets the label. The
// caller holds the lock.
func (w *Word) Relabelling(label uint64) Release {
	return Release(oneVersion + label - w.Load().Label())
}

// Unlock releases the lock, and does r in the same step.
func (w *Word) Unlock(r Release) { w.release(held+uint64(r), (*Word).unlockSlow) }

// Advance advances the version. The caller holds the lock, and keeps it.
func (w *Word) Advance() { w.bits.Add(oneVersion) }

// release adds delta, which flips the held bit. It takes its slow path as a
// parameter because the inliner charges less for such a call.
func (w *Word) release(delta uint64, slow func(*Word, uint64)) {
	if m := w.bits.Add(delta); m&(held|monitor.MarkWake|carry) != 0 {
		slow(w, m)
	}
}

//go:noinline
func (w *Word) unlockSlow(m uint64) {
	if m&held != 0 {
		w.Unlock(0) // the flip took a free lock
		panic("binlock: unlock of a free bin")
	}
	if m&carry != 0 {
		w.bits.And(^carry)
	}
	if m&monitor.MarkWake != 0 {
		monitor.WakeSuccessor(&w.bits)
	}
}
