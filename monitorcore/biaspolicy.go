package monitorcore

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
)

// forgetAfter is how long after a bulk rebias a class's revocations are
// forgiven. It is JDK 8's default.
const forgetAfter = 25 * time.Second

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

// fence makes the depth of a revoked grant safe for another goroutine to read.
// That is free if the grant expired before an earlier fence. Otherwise it
// counts against the class.
func (p *biasPolicy) fence(g *biasGrant) {
	if g.epoch < p.fenced.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.revoked >= bulkRebiasAt && p.revoked < bulkRevokeAt && seam.Now()-p.rebiasedAt >= forgetAfter {
		p.revoked = 0
	}
	switch p.revoked++; p.revoked {
	case bulkRebiasAt:
		bulkRebiases.Add(1)
		p.rebiasedAt = seam.Now()
		p.epoch.Add(1)
	case bulkRevokeAt:
		bulkRevocations.Add(1)
		p.abandoned.Store(true)
		p.epoch.Add(1)
	}
	seam.HeavyFence()
	p.fenced.Store(p.epoch.Load())
}
