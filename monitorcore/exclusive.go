package monitorcore

import (
	"github.com/concurrent/concurrent/internal/aqs"
	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// exclusive is the reentrant, exclusive mode of a synchronizer: all of a
// ReentrantLock, and the write side of a ReadWriteLock. The state holds the
// owner's claim, just as a Monitor's word does, and [aqs.Barred].
type exclusive struct {
	sync      aqs.Synchronizer
	reentries int64 // guarded by the lock itself
}

// Barred must be no part of a claim.
var _ = [1]struct{}{}[aqs.Barred&claimMask]

func (e *exclusive) heldBy(id int64) bool { return holds(&e.sync.State, claimOf(id)) }

// reenter counts another level if the goroutine holds the lock.
func (e *exclusive) reenter(id int64) bool {
	held := e.heldBy(id)
	if held {
		e.reentries++
	}
	return held
}

// tryAcquire is [aqs.Rules.TryAcquire] for this mode.
func (e *exclusive) tryAcquire(id int64, barred uint64) bool {
	return monitor.TryClaimUnless(&e.sync.State, claimOf(id), monitor.MarkHeld|barred)
}

func (e *exclusive) release(id int64) { e.sync.Release(claimOf(id)) }

func (e *exclusive) unlock() { fastOr(e, seam.GoID, (*exclusive).unlockFast, (*exclusive).unlockSlow) }

func (e *exclusive) unlockFast(id int64) bool {
	return e.unlockOr(uint64(id)<<1, (*aqs.Synchronizer).Release)
}

func (e *exclusive) unlockOr(owner uint64, release func(*aqs.Synchronizer, uint64)) bool {
	switch {
	case uint64(lowHalf(&e.sync.State)) != owner:
		return false
	case e.reentries == 0:
		release(&e.sync, monitor.MarkHeld|owner)
	default:
		e.reentries--
	}
	return true
}

func (e *exclusive) unlockSlow(id int64) {
	mustHold(&e.sync.State, id, "Unlock")
	if e.reentries > 0 {
		e.reentries--
	} else {
		e.release(id)
	}
}
