package soak

import (
	"errors"
	"sync/atomic"

	"github.com/concurrent/concurrent/monitorcore"
)

const (
	exclusionEntries = 12_000
	// overflowDepth is more re-entries than a monitor's word can count.
	overflowDepth = 5000
)

// A room is a lock and what it guards. The fields are plain, so that the race
// detector checks the lock too.
type room struct {
	lock     lock
	occupant *worker
	entries  int64
	hash     uint32
}

// runExclusion enters rooms in every way that a lock allows. A goroutine keeps
// to one room for a while, so that biases are granted, used and revoked.
func runExclusion(r *round, newLock func() lock) {
	rooms := make([]room, []int{1, 3, 100}[r.IntN(3)])
	for i := range rooms {
		rooms[i].lock = newLock()
	}
	var entries atomic.Int64
	r.parallel("exclusion", r.config.Goroutines, func(w *worker) {
		var entered int64
		room := &rooms[w.id%len(rooms)]
		for n := w.id; n < exclusionEntries && w.ok(); n += r.config.Goroutines {
			if w.oneIn(32) {
				room = &rooms[w.IntN(len(rooms))]
			}
			room.enter(w, func() {
				entered++
				room.occupy(w)
			})
		}
		entries.Add(entered)
	})
	r.alone("after exclusion", func(w *worker) {
		for _, room := range rooms {
			auditLock(w, room.lock)
			entries.Add(-room.entries)
		}
		if lost := entries.Load(); lost != 0 {
			w.failf("%d increments under the lock were lost", lost)
		}
	})
}

// enter tries in one way or another to run inside with the lock held.
func (r *room) enter(w *worker, inside func()) {
	l := r.lock
	switch choice := w.IntN(64); {
	case choice == 0:
		if err, _ := panicOf(l.Unlock).(error); !errors.Is(err, monitorcore.ErrNotOwner) {
			w.failf("Unlock by a goroutine that does not hold the lock gave %v", err)
		}
		w.did("Unlock by a non-owner")
	case choice == 1:
		w.mustPanic("Do that panics", func() {
			l.Do(func() {
				inside()
				panic(errPlanned)
			})
		})
	case choice < 12:
		if l.TryLock() {
			inside()
			l.Unlock()
		}
		w.did("TryLock")
	case choice < 24:
		ctx, cancel := w.impatient()
		defer cancel()
		if l.LockContext(ctx) != nil {
			w.did("LockContext, cancelled")
			return
		}
		inside()
		l.Unlock()
		w.did("LockContext")
	case choice < 32:
		depth := 2 + w.IntN(3)
		if w.oneIn(500) {
			depth = overflowDepth
		}
		holding(w, l, depth, inside)
		w.did("Lock, re-entered")
	default:
		l.Do(inside)
		w.did("Do")
	}
}

func (r *room) occupy(w *worker) {
	intruder := r.occupant != nil
	r.occupant = w
	r.entries++
	dawdle(w)
	if hashed, ok := r.lock.(interface{ IdentityHash() uint32 }); ok && w.oneIn(256) {
		hash := hashed.IdentityHash()
		if r.hash != 0 && r.hash != hash {
			w.failf("the identity hash changed from %#x to %#x", r.hash, hash)
		}
		r.hash = hash
	}
	if intruder || r.occupant != w {
		w.failf("two goroutines hold the lock")
	}
	r.occupant = nil
}
