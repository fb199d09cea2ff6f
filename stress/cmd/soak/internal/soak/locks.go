package soak

import (
	"context"
	"runtime"
	"slices"

	"github.com/concurrent/concurrent/internal/anylock"
)

type lock = anylock.Lock

// LockNames are the kinds of lock: anylock.Names, ReadWriteLock and chm.Locks.
var LockNames = slices.Concat(anylock.Names, []string{"readwrite", "keys"})

// LockWorkload returns the workload of one of LockNames.
func LockWorkload(name string) Workload {
	switch name {
	case "readwrite":
		return Workload{"lock " + name, runReadWrite}
	case "keys":
		return Workload{"lock " + name, runKeyLocks}
	}
	return lockWorkload("lock "+name, func() func() lock { return anylock.Maker(name) })
}

// lockWorkload asks for a new maker in each round, since a class stops biasing
// for good after enough contention.
func lockWorkload(name string, newMaker func() func() lock) Workload {
	return Workload{name, func(r *round) {
		newLock := newMaker()
		runExclusion(r, newLock)
		runTurns(r, newLock())
		runHandOffs(r, newLock())
	}}
}

// auditLock checks that a lock at rest is free and has nobody queued.
func auditLock(w *worker, l lock) {
	if !l.TryLock() {
		w.failf("TryLock failed on a lock at rest")
		return
	}
	defer l.Unlock()
	if s := l.Inspect(); s.Depth != 1 || s.Blocked != 0 || s.Waiting != 0 {
		w.failf("a lock at rest, locked once, has depth %d, %d blocked and %d waiting", s.Depth, s.Blocked, s.Waiting)
	}
}

// holding runs f with l locked depth times, and checks that f leaves it so.
func holding(w *worker, l lock, depth int, f func()) {
	for range depth {
		l.Lock()
	}
	f()
	if got := l.Inspect().Depth; got != depth {
		w.failf("the lock is held %d times; want %d", got, depth)
	}
	for range depth {
		l.Unlock()
	}
}

// takeSomehow tries for a lock in one of its three ways, and reports whether it
// has it.
func takeSomehow(w *worker, name string, lock func(), try func() bool, lockContext func(context.Context) error) bool {
	switch w.IntN(5) {
	case 0:
		defer w.did(name + ", tried")
		return try()
	case 1:
		ctx, cancel := w.impatient()
		defer cancel()
		if lockContext(ctx) != nil {
			w.did(name + ", cancelled")
			return false
		}
	default:
		lock()
	}
	w.did(name)
	return true
}

// dawdle sometimes lets others run into a lock that the caller holds.
func dawdle(w *worker) {
	if w.oneIn(16) {
		runtime.Gosched()
	}
}
