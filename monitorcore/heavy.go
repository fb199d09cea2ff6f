package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// heavyMonitor is ModeMonitor: the inflated monitor is made with the lock and
// never retired, and it counts every re-entry. It is in the side table only
// while anyone waits, or the table would keep it from being collected.
type heavyMonitor struct {
	word     *seam.Uint64 // the ClassMonitor's
	inflated monitor.Monitor
}

func newHeavyMonitor(word *seam.Uint64) *heavyMonitor {
	return &heavyMonitor{word: word}
}

func (m *heavyMonitor) lockSlow(id int64) { _ = m.lock(context.Background(), claimOf(id)) }

func (m *heavyMonitor) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return m.lock(ctx, claimOf(seam.GoID()))
}

func (m *heavyMonitor) lock(ctx context.Context, claim uint64) error {
	if m.tryLock(claim) {
		return nil
	}
	return monitor.Acquire(ctx, m.word, claim, owned, &m.inflated)
}

func (m *heavyMonitor) TryLock() bool { return m.tryLock(claimOf(seam.GoID())) }

func (m *heavyMonitor) tryLock(claim uint64) bool {
	if holds(m.word, claim) {
		m.inflated.Recursions.Add(1)
		return true
	}
	return monitor.TryClaim(m.word, claim)
}

func (m *heavyMonitor) unlockSlow(id int64) {
	claim := mustHold(m.word, id, "Unlock")
	if m.inflated.Recursions.Load() > 0 {
		m.inflated.Recursions.Add(-1)
		return
	}
	monitor.Release(m.word, claim)
}

func (m *heavyMonitor) WaitContext(ctx context.Context) error {
	claim := mustHold(m.word, seam.GoID(), "Wait")
	if err := contextErr(ctx); err != nil {
		return err
	}
	return monitor.Wait(ctx, m.word, &m.inflated, claim, claim)
}

func (m *heavyMonitor) notify(all bool) { notify(m.word, all) }

func (m *heavyMonitor) IdentityHash() uint32 { return identityHash(m.word) }

func (m *heavyMonitor) Inspect() Snapshot { return describe(m.word.Load(), &m.inflated) }
