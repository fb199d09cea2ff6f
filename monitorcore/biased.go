package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/seam"
)

// biasedMonitor is ModeBiased. While it has a grant, its word stays zero and
// the grant says whether it is held. Once the grant is nil it is an ordinary
// Monitor for good.
//
//	anonymous -> granted    the first Lock
//	granted   -> granted    the holder renews a grant of an old epoch
//	granted   -> anonymous  a grant of an old epoch is found unlocked
//	either    -> nil        revoked: the word becomes unlocked or thin
type biasedMonitor struct {
	grant  seam.Pointer[biasGrant]
	thin   Monitor
	policy *biasPolicy
	mu     seam.Mutex // held while a grant is ended
}

// biasGrant is one goroutine's bias on one monitor. It is never reused: a
// former owner that was preempted may still store to it.
//
// The owner stores its new depth, then loads revoked and the epoch. A revoker
// changes one of those, fences every thread, then loads the depth. So a step
// that saw no change is seen by the revoker. A step that saw one is the last
// on this grant, and learns from finalDepth whether it counted.
type biasGrant struct {
	owner      int64
	epoch      uint64
	policy     *biasPolicy
	depth      seam.Lopsided
	revoked    seam.Bool
	finalDepth uint32 // the depth that the revoker saw; guarded by the monitor's mu
}

// anonymous is the grant of a monitor that is biased toward nobody yet.
var anonymous = new(biasGrant)

// maxBiasedDepth is the depth that a revoker can still write into a thin word.
func maxBiasedDepth() uint32 { return uint32(maxReentries()) + 1 }

func newBiasedMonitor(policy *biasPolicy) *biasedMonitor {
	m := &biasedMonitor{policy: policy}
	if !policy.abandoned.Load() {
		m.grant.Store(anonymous)
	}
	return m
}

// step is the owner's move to a new depth. If it reports false, the owner must
// call settleStep.
func (g *biasGrant) step(depth uint32) bool {
	g.depth.Store(depth)
	return !g.revoked.Load() && g.epoch == g.policy.epoch.Load()
}

// settleStep reports whether a step that raced the end of its grant counted.
func (m *biasedMonitor) settleStep(g *biasGrant, depth uint32) bool {
	if m.end(g, true) != depth {
		pathStepMissed.Hit()
		return false
	}
	pathStepCounted.Hit()
	return true
}

// end replaces a grant, unless that has been done, and returns the depth at
// which it ended. If rebias is set, a grant of an old epoch may be followed by
// another.
func (m *biasedMonitor) end(g *biasGrant, rebias bool) uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if g.revoked.Load() {
		return g.finalDepth
	}
	g.revoked.Store(true)
	mine := g.owner == seam.GoID()
	if mine {
		g.finalDepth = g.depth.Peek()
	} else {
		m.policy.fence(g)
		g.finalDepth = g.depth.Load()
	}

	depth := g.finalDepth
	var next *biasGrant
	if rebias && g.epoch != m.policy.epoch.Load() {
		if depth == 0 {
			pathRebias.Hit()
			next = anonymous
		} else if mine {
			pathBiasRenewed.Hit()
			next = m.policy.newGrant(g.owner, depth)
		}
	}
	if next == nil {
		revocations.Add(1)
		if depth == 0 {
			pathRevokeToUnlocked.Hit()
		} else {
			// Lock the word for the owner before anyone can see the grant gone.
			pathRevokeToThin.Hit()
			m.thin.word.Add(claimOf(g.owner) + uint64(depth-1)<<reentryShift)
		}
	}
	m.grant.Store(next)
	return depth
}

// revoke makes the monitor an ordinary one.
func (m *biasedMonitor) revoke() {
	for g := m.grant.Load(); g != nil; g = m.grant.Load() {
		if g != anonymous {
			m.end(g, false)
		} else if m.grant.CompareAndSwap(anonymous, nil) {
			revocations.Add(1)
		}
	}
}

// lockBiased takes the lock through a bias, or reports false once the monitor
// is an ordinary one.
func (m *biasedMonitor) lockBiased() bool {
	for g := m.grant.Load(); g != nil; g = m.grant.Load() {
		switch id := seam.GoID(); {
		case g == anonymous:
			if next := m.policy.newGrant(id, 1); m.grant.CompareAndSwap(anonymous, next) && next != nil {
				return true
			}
		case g.owner != id:
			m.end(g, true)
		case g.depth.Peek() == maxBiasedDepth():
			m.revoke()
		default:
			if depth := g.depth.Peek() + 1; g.step(depth) || m.settleStep(g, depth) {
				return true
			}
		}
	}
	return false
}

// holdsBiased reports whether the caller holds the lock through a bias, or
// false if the monitor is an ordinary one. Otherwise it panics.
func (m *biasedMonitor) holdsBiased(operation string) bool {
	g := m.grant.Load()
	if g != nil && (g.owner != seam.GoID() || g.depth.Peek() == 0) {
		panic(notOwner(operation))
	}
	return g != nil
}

func (m *biasedMonitor) Lock() {
	if !m.lockBiased() {
		m.thin.Lock()
	}
}

func (m *biasedMonitor) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil || m.lockBiased() {
		return err
	}
	return m.thin.lock(ctx, seam.GoID())
}

func (m *biasedMonitor) TryLock() bool { return m.lockBiased() || m.thin.TryLock() }

// Unlock follows ClassMonitor.Unlock, which has made the step if the caller
// held a grant that lasted.
func (m *biasedMonitor) Unlock() {
	if m.holdsBiased("Unlock") {
		m.revoke()
	}
	m.thin.Unlock()
}

func (m *biasedMonitor) WaitContext(ctx context.Context) error {
	if m.holdsBiased("Wait") {
		m.revoke()
	}
	return m.thin.WaitContext(ctx)
}

func (m *biasedMonitor) notify(all bool) {
	// Waiting revokes the bias, so a monitor that has one has no waiters.
	if !m.holdsBiased("Notify") {
		m.thin.notify(all)
	}
}

func (m *biasedMonitor) IdentityHash() uint32 {
	m.revoke()
	return m.thin.IdentityHash()
}

func (m *biasedMonitor) Inspect() Snapshot {
	if g := m.grant.Load(); g != nil {
		return Snapshot{State: Biased, Owner: g.owner, Depth: int(g.depth.Peek())}
	}
	return m.thin.Inspect()
}
