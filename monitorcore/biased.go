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
	thin   Monitor // first, so that Dump shows the address of the ClassMonitor
	grant  seam.Pointer[biasGrant]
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
	monitor    *biasedMonitor
	depth      seam.Asymmetric
	revoked    seam.Bool
	finalDepth int32 // the depth that the revoker saw; guarded by the monitor's mu
}

// anonymous is the grant of a monitor that is biased toward nobody yet.
var anonymous = new(biasGrant)

// maxBiasedDepth is the depth that a revoker can still write into a thin word.
const maxBiasedDepth = maxReentries + 1

// offer biases a new monitor toward the first to come, if its class still does.
func (m *biasedMonitor) offer(policy *biasPolicy) {
	m.policy = policy
	if !policy.abandoned.Load() {
		m.grant.Store(anonymous)
	}
}

// newGrant returns nil if the class has given up biasing.
func (m *biasedMonitor) newGrant(owner int64, depth int32) *biasGrant {
	// The epoch first: a grant that misses the flag is then already expired.
	epoch := m.policy.epoch.Load()
	if m.policy.abandoned.Load() {
		return nil
	}
	g := &biasGrant{owner: owner, epoch: epoch, policy: m.policy, monitor: m}
	g.depth.Init(depth)
	return g
}

// stepIfOwner is the fast path: it adds delta to the depth, unless id has no
// grant or the depth is at limit. See fastOr on step.
func (m *biasedMonitor) stepIfOwner(id int64, delta, limit int32, step func(*biasGrant, int32) bool) bool {
	g := m.grant.Load()
	return g != nil && g.owner == id && g.depth.Peek() != limit && step(g, g.depth.Peek()+delta)
}

// step is the owner's move to a new depth. It reports false if the grant ended
// without counting it.
func (g *biasGrant) step(depth int32) bool { return g.stepOr(depth, (*biasGrant).settle) }

func (g *biasGrant) stepOr(depth int32, settle func(*biasGrant, int32) bool) bool {
	g.depth.Store(depth)
	return !g.revoked.Load() && g.epoch == g.policy.epoch.Load() || settle(g, depth)
}

// settle reports whether a step that raced the end of the grant counted.
func (g *biasGrant) settle(depth int32) bool {
	if g.monitor.end(g, true) != depth {
		pathStepMissed.Hit()
		return false
	}
	pathStepCounted.Hit()
	return true
}

// end replaces a grant, unless that has been done, and returns the depth at
// which it ended. If rebias is set, a grant of an old epoch may be followed by
// another.
func (m *biasedMonitor) end(g *biasGrant, rebias bool) int32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if g.revoked.Load() {
		if m.grant.Load() == g {
			panic("monitorcore: an earlier revocation of this bias failed")
		}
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
			next = m.newGrant(g.owner, depth)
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
func (m *biasedMonitor) lockBiased(id int64) bool {
	for g := m.grant.Load(); g != nil; g = m.grant.Load() {
		switch {
		case g == anonymous:
			if next := m.newGrant(id, 1); m.grant.CompareAndSwap(anonymous, next) && next != nil {
				return true
			}
		case g.owner != id:
			m.end(g, true)
		case g.depth.Peek() == maxBiasedDepth:
			m.revoke()
		case g.step(g.depth.Peek() + 1):
			return true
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

func (m *biasedMonitor) lockSlow(id int64) {
	if !m.lockBiased(id) {
		m.thin.lockSlow(id)
	}
}

func (m *biasedMonitor) LockContext(ctx context.Context) error {
	id := seam.GoID()
	if err := contextErr(ctx); err != nil || m.lockBiased(id) {
		return err
	}
	return m.thin.lock(ctx, id)
}

func (m *biasedMonitor) TryLock() bool { return m.lockBiased(seam.GoID()) || m.thin.TryLock() }

// unlockSlow follows stepIfOwner. A holder that gets here has lost its grant,
// and has been given the thin lock.
func (m *biasedMonitor) unlockSlow(id int64) { m.thin.unlockSlow(id) }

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
