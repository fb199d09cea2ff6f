package soak

import (
	"errors"
	"sync/atomic"

	"github.com/concurrent/concurrent/monitorcore"
)

// The books are a read-write lock and what it guards. The two sums are plain, so
// that the race detector checks the lock too, and are equal between writes.
type books struct {
	monitorcore.ReadWriteLock
	credit, debit int64
	writes        atomic.Int64
}

// runReadWrite takes both sides of a ReadWriteLock in every way that it allows.
func runReadWrite(r *round) {
	b, writeOneIn := new(books), r.scale(2, 64)
	r.parallel("reading and writing", r.config.Goroutines, func(w *worker) {
		for n := w.id; n < exclusionEntries && w.ok(); n += r.config.Goroutines {
			if w.oneIn(writeOneIn) {
				b.write(w)
			} else {
				b.read(w)
			}
		}
	})
	r.alone("after reading and writing", func(w *worker) {
		if !b.TryLock() {
			w.failf("TryLock failed on a lock at rest")
		} else if lost := b.writes.Load() - b.credit; lost != 0 {
			w.failf("%d writes were lost", lost)
		}
	})
}

func (b *books) write(w *worker) {
	if !takeSomehow(w, "Lock", b.Lock, b.TryLock, b.LockContext) {
		return
	}
	b.writes.Add(1)
	b.credit++
	dawdle(w)
	b.debit++
	if !w.oneIn(4) {
		b.Unlock()
		return
	}
	written := b.credit
	b.RLock()
	b.Unlock()
	b.audit(w, written)
	b.RUnlock()
	w.did("downgrade")
}

func (b *books) read(w *worker) {
	if !takeSomehow(w, "RLock", b.RLock, b.TryRLock, b.RLockContext) {
		return
	}
	defer b.RUnlock()
	seen := b.credit
	b.audit(w, seen)
	switch w.IntN(64) {
	case 0:
		for _, misuse := range []func(){b.Lock, b.Unlock} {
			if err, _ := panicOf(misuse).(error); !errors.Is(err, monitorcore.ErrNotOwner) {
				w.failf("Lock or Unlock by a reader gave %v", err)
			}
		}
		w.did("misuse by a reader")
	case 1, 2, 3, 4:
		b.RLock()
		b.audit(w, seen)
		b.RUnlock()
		w.did("RLock, re-entered")
	}
}

// audit checks that the sums stay as a reader first saw them.
func (b *books) audit(w *worker, want int64) {
	dawdle(w)
	if b.credit != want || b.debit != want {
		w.failf("a writer ran beside a reader")
	}
}
