package monitorcore

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
)

// forgetAfter is how long after a bulk rebias a class's revocations are
// forgiven. Like the thresholds below, it is JDK 8's default.
const forgetAfter = 25 * time.Second

// bulkThresholds returns after how many costly revocations a class rebiases
// its monitors, and after how many it gives up biasing.
func bulkThresholds() (rebias, abandon int) {
	if seam.Tiny {
		return 2, 4
	}
	return 20, 40
}

// biasPolicy is the part of biased locking that a class shares. Advancing its
// epoch expires every grant for the price of one fence.
type biasPolicy struct {
	epoch     seam.Uint64
	fenced    seam.Uint64 // the epoch, once the fence that follows it is done
	abandoned seam.Bool   // no more grants

	mu         seam.Mutex
	revoked    int           // guarded by mu
	rebiasedAt time.Duration // guarded by mu
}

// newGrant returns nil if the class has given up biasing.
func (p *biasPolicy) newGrant(owner int64, depth uint32) *biasGrant {
	// The epoch first: a grant that misses the flag is then already expired.
	epoch := p.epoch.Load()
	if p.abandoned.Load() {
		return nil
	}
	g := &biasGrant{owner: owner, epoch: epoch, policy: p}
	g.depth.Init(depth)
	return g
}

// fence makes the depth of a revoked grant safe for another goroutine to read.
// That is free if the grant expired before an earlier fence. Otherwise it
// counts against the class.
func (p *biasPolicy) fence(g *biasGrant) {
	if g.epoch < p.fenced.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	rebias, abandon := bulkThresholds()
	if p.revoked >= rebias && p.revoked < abandon && seam.Now()-p.rebiasedAt >= forgetAfter {
		p.revoked = 0
	}
	switch p.revoked++; p.revoked {
	case rebias:
		bulkRebiases.Add(1)
		p.rebiasedAt = seam.Now()
		p.epoch.Add(1)
	case abandon:
		bulkRevocations.Add(1)
		p.abandoned.Store(true)
		p.epoch.Add(1)
	}
	seam.FenceOwners()
	p.fenced.Store(p.epoch.Load())
}
