package monitorcore

import (
	"context"
	"fmt"
	"sync"

	"github.com/concurrent/concurrent/internal/aqs"
	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// ReadWriteLock is held by one writer or by any number of readers, like Java's
// ReentrantReadWriteLock. Unlike sync.RWMutex, both sides are reentrant and can
// be cancelled, and readers on different processors seldom write to the same
// memory.
//
// A writer that waits for readers keeps new ones out, but a goroutine that
// already reads may always read again. A writer may take the read lock too, and
// so downgrade by unlocking the write lock first. A reader cannot upgrade.
//
// The zero value is unlocked. Each hold belongs to the goroutine that took it.
// The lock must not be copied after first use.
type ReadWriteLock struct {
	// A reader records itself in readers, and then loads the state. A writer
	// claims the state, and then scans the readers. So the reader sees the claim
	// and backs out, or the writer sees the reader and waits for it, or both.
	writer  exclusive        // its queue has writers, and readers in shared mode
	drain   aqs.Synchronizer // where the writer that has the claim waits for readers
	readers readers
}

// Lock takes the write lock, waiting until no other goroutine holds either
// lock. The writer may lock again, and must then unlock as many times. Lock
// panics with [ErrNotOwner] if the calling goroutine holds only the read lock,
// as it would wait for itself.
func (l *ReadWriteLock) Lock() {
	id := seam.GoID()
	// The scan that follows a claim would find the caller's own holds too.
	if claimAt(&l.writer.sync.State, 0, id) {
		if l.readers.none() {
			return
		}
		if !l.readers.has(id) {
			_ = l.awaitReaders(context.Background(), id)
			return
		}
		l.writer.release(id)
	}
	_ = l.lock(context.Background(), id) // the context never ends
}

// LockContext is Lock, but returns ctx.Err() without the lock if ctx ends first
// or has already ended. The readers that it kept waiting then go on.
func (l *ReadWriteLock) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return l.lock(ctx, seam.GoID())
}

func (l *ReadWriteLock) lock(ctx context.Context, id int64) error {
	if l.writer.reenter(id) {
		return nil
	}
	if l.readers.has(id) {
		panic(fmt.Errorf("monitorcore: Lock in goroutine %d cannot upgrade its read lock: %w for writing", id, ErrNotOwner))
	}
	if !l.writer.tryAcquire(id, aqs.Barred) {
		if err := l.writer.sync.Acquire(ctx, (*entryRules)(l), aqs.Exclusive, id); err != nil {
			return err
		}
	}
	return l.awaitReaders(ctx, id)
}

// awaitReaders is for a writer that has made its claim, and gives that up if ctx ends.
func (l *ReadWriteLock) awaitReaders(ctx context.Context, id int64) error {
	// Nobody can use the lock meanwhile, so look more often than a spinner would.
	for range drainPolls {
		if l.readers.none() {
			return nil
		}
		seam.Spin(drainPause)
	}
	err := l.drain.Acquire(ctx, (*drainRules)(l), aqs.Exclusive, id)
	if err != nil {
		pathWriterGivesUp.Hit()
		l.writer.release(id)
	}
	return err
}

// TryLock takes the write lock if it can without waiting, and reports whether
// it did. It reports false to a goroutine that holds only the read lock.
func (l *ReadWriteLock) TryLock() bool {
	id := seam.GoID()
	if l.writer.reenter(id) {
		return true
	}
	// The first scan keeps a hopeless try from turning readers away.
	if !l.readers.none() || !l.writer.tryAcquire(id, aqs.Barred) {
		return false
	}
	alone := l.readers.none()
	if !alone {
		l.writer.release(id)
	}
	return alone
}

// Unlock undoes one Lock. It panics with [ErrNotOwner] unless the calling
// goroutine holds the write lock.
func (l *ReadWriteLock) Unlock() { l.writer.unlock() }

// RLock takes the read lock, waiting while another goroutine writes or waits
// for the readers to leave. A goroutine that holds either lock never waits. Each
// RLock needs its own RUnlock.
func (l *ReadWriteLock) RLock() {
	fastOr(l, seam.GoID, (*ReadWriteLock).rlockFast, (*ReadWriteLock).rlockSlow)
}

// rlockFast is tryRead for the usual reader, whose home slot is free.
func (l *ReadWriteLock) rlockFast(id int64) bool {
	return l.rlockOr(id, (*readers).takeHome, (*ReadWriteLock).confirm)
}

func (l *ReadWriteLock) rlockOr(id int64, take func(*readers, int64) bool, confirm func(*ReadWriteLock, int64) bool) bool {
	return l.writer.sync.State.Load() == 0 && take(&l.readers, id) && confirm(l, id)
}

func (l *ReadWriteLock) rlockSlow(id int64) {
	_ = l.rlock(context.Background(), id) // the context never ends
}

// RLockContext is RLock, but returns ctx.Err() without the lock if ctx ends
// first or has already ended.
func (l *ReadWriteLock) RLockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return l.rlock(ctx, seam.GoID())
}

func (l *ReadWriteLock) rlock(ctx context.Context, id int64) error {
	if l.tryRLock(id) {
		return nil
	}
	return l.writer.sync.Acquire(ctx, (*entryRules)(l), aqs.Shared, id)
}

// TryRLock takes the read lock if it can without waiting, and reports whether
// it did.
func (l *ReadWriteLock) TryRLock() bool { return l.tryRLock(seam.GoID()) }

func (l *ReadWriteLock) tryRLock(id int64) bool {
	switch {
	case l.readers.addAgain(id):
	case l.writer.heldBy(id):
		l.readers.add(id)
	default:
		return l.tryRead(id, aqs.Barred)
	}
	return true
}

// tryRead takes a first hold, unless the state is claimed or has a bit of barred.
func (l *ReadWriteLock) tryRead(id int64, barred uint64) bool {
	if l.writer.sync.State.Load()&(monitor.MarkHeld|barred) != 0 {
		return false
	}
	l.readers.add(id)
	return l.confirm(id)
}

// confirm is the second step of a reader that has recorded itself.
func (l *ReadWriteLock) confirm(id int64) bool {
	return l.writer.sync.State.Load()&monitor.MarkHeld == 0 || l.backOut(id)
}

// backOut is for a reader that has seen a claim. The writer may have seen its
// record, so this is an unlock like any other.
//
//go:noinline
func (l *ReadWriteLock) backOut(id int64) (reads bool) {
	pathReaderBacksOut.Hit()
	l.runlock(id)
	return false
}

// RUnlock undoes one RLock. It panics with [ErrNotOwner] unless the calling
// goroutine holds the read lock.
func (l *ReadWriteLock) RUnlock() {
	fastOr(l, seam.GoID, (*ReadWriteLock).runlockFast, (*ReadWriteLock).runlock)
}

func (l *ReadWriteLock) runlockFast(id int64) bool {
	return l.runlockOr(id, (*readers).leaveHome, (*ReadWriteLock).readerLeft)
}

func (l *ReadWriteLock) runlockOr(id int64, leave func(*readers, int64) bool, left func(*ReadWriteLock)) bool {
	if !leave(&l.readers, id) {
		return false
	}
	left(l)
	return true
}

func (l *ReadWriteLock) runlock(id int64) {
	if !l.readers.remove(id) {
		panic(notOwner("RUnlock"))
	}
	l.readerLeft()
}

func (l *ReadWriteLock) readerLeft() {
	if l.drain.Awaited() {
		l.wakeWriter()
	}
}

// wakeWriter wakes a writer that has no more readers to wait for. Each reader
// scans after it has left, so the last to leave finds none.
func (l *ReadWriteLock) wakeWriter() {
	if l.readers.none() {
		l.drain.WakeSuccessor()
	}
}

// RLocker returns the read side of the lock.
func (l *ReadWriteLock) RLocker() sync.Locker { return (*readSide)(l) }

type readSide ReadWriteLock

func (r *readSide) Lock()   { (*ReadWriteLock)(r).RLock() }
func (r *readSide) Unlock() { (*ReadWriteLock)(r).RUnlock() }

// entryRules are the rules of the queue that writers and readers share. A
// writer leaves it with the claim, whatever readers there are.
type entryRules ReadWriteLock

func (r *entryRules) TryAcquire(mode aqs.Mode, id int64, barred uint64) bool {
	if mode == aqs.Shared {
		return (*ReadWriteLock)(r).tryRead(id, barred)
	}
	return r.writer.tryAcquire(id, barred)
}

func (r *entryRules) Undo(mode aqs.Mode, id int64) {
	if mode == aqs.Shared {
		(*ReadWriteLock)(r).runlock(id)
	} else {
		r.writer.release(id)
	}
}

func (*entryRules) Fair() bool { return false }

// drainRules let the writer that has the claim go on once the readers have left.
type drainRules ReadWriteLock

func (r *drainRules) TryAcquire(aqs.Mode, int64, uint64) bool { return r.readers.none() }
func (*drainRules) Undo(aqs.Mode, int64)                      {}
func (*drainRules) Fair() bool                                { return false }
