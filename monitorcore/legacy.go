package monitorcore

import (
	"context"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// legacyMonitor is ModeLegacy. While it is free, the word's payload is a
// header that holds the identity hash once that has been asked for. Locking
// displaces the header into a lock record, and unlocking puts it back.
//
// HotSpot keeps the records in the owner's frames. Go's stacks move and Lock
// has no frame to leave them in, so they are kept here.
type legacyMonitor struct {
	word         *seam.Uint64  // the ClassMonitor's
	records      []lockRecord  // one for each level; guarded by the lock itself
	depth        park.Hint     // len(records), for Inspect
	firstRecords [4]lockRecord // so that shallow locking allocates nothing
	// hashPin keeps the monitor inflated from a request for the hash until the
	// lock is next unlocked.
	hashPin seam.Pointer[monitor.Monitor]
}

// lockRecord holds the displaced header, or nothing for a re-entry.
type lockRecord struct{ displaced uint64 }

// hashHeader tags a hash as a wide id with no high part, which no owner has.
func hashHeader(hash uint32) uint64 { return uint64(hash)<<1 | wideID }

func newLegacyMonitor(word *seam.Uint64) *legacyMonitor {
	m := &legacyMonitor{word: word}
	m.records = m.firstRecords[:0]
	return m
}

func (m *legacyMonitor) setRecords(records []lockRecord) {
	m.records = records
	m.depth.Store(int32(len(records)))
}

func (m *legacyMonitor) lockSlow(id int64) { _ = m.lock(context.Background(), claimOf(id)) }

func (m *legacyMonitor) LockContext(ctx context.Context) error {
	if err := contextErr(ctx); err != nil {
		return err
	}
	return m.lock(ctx, claimOf(seam.GoID()))
}

func (m *legacyMonitor) lock(ctx context.Context, claim uint64) error {
	if m.tryLock(claim) {
		return nil
	}
	if err := monitor.Acquire(ctx, m.word, monitor.MarkHeld, owned, nil); err != nil {
		return err
	}
	m.setRecords(append(m.records, m.displace(claim)))
	return nil
}

// displace swaps the header for the claim of a caller that has set MarkHeld.
func (m *legacyMonitor) displace(claim uint64) lockRecord {
	header := m.word.Load() & monitor.MarkPayload
	m.word.Add(claim - monitor.MarkHeld - header)
	return lockRecord{header}
}

func (m *legacyMonitor) TryLock() bool { return m.tryLock(claimOf(seam.GoID())) }

func (m *legacyMonitor) tryLock(claim uint64) bool {
	for {
		var record lockRecord
		if mark := m.word.Load(); mark&claimMask != claim {
			if mark&monitor.MarkBusy != 0 {
				return false
			}
			record.displaced = mark & monitor.MarkPayload
			if !m.word.CompareAndSwap(mark, mark-record.displaced+claim) {
				continue
			}
		}
		m.setRecords(append(m.records, record))
		return true
	}
}

func (m *legacyMonitor) unlockSlow(id int64) {
	claim := mustHold(m.word, id, "Unlock")
	top := len(m.records) - 1
	record := m.records[top]
	m.setRecords(m.records[:top])
	if top == 0 {
		monitor.Release(m.word, claim-record.displaced)
		m.dropHashPin()
	}
}

func (m *legacyMonitor) WaitContext(ctx context.Context) error {
	claim := mustHold(m.word, seam.GoID(), "Wait")
	if err := contextErr(ctx); err != nil {
		return err
	}
	records := m.records
	m.setRecords(nil)
	err := monitor.Wait(ctx, m.word, nil, claim-records[0].displaced, monitor.MarkHeld)
	records[0] = m.displace(claim)
	m.setRecords(records)
	return err
}

func (m *legacyMonitor) notify(all bool) { notify(m.word, all) }

func (m *legacyMonitor) IdentityHash() uint32 {
	for {
		mark := m.word.Load()
		switch {
		case mark&monitor.MarkHeld != 0:
			m.inflateForHash()
			return identityHash(m.word)
		case mark&monitor.MarkPayload != 0:
			return uint32(mark) >> 1
		}
		m.word.CompareAndSwap(mark, mark|hashHeader(identityHash(m.word)))
	}
}

// inflateForHash leaves a pin, then looks at the lock; Unlock releases the
// lock, then looks for a pin. So at least one of them drops it.
func (m *legacyMonitor) inflateForHash() {
	pathHashInflates.Hit()
	inflated := monitor.Inflate(m.word, owned, nil)
	if !m.hashPin.CompareAndSwap(nil, inflated) {
		inflated.Unpin()
	} else if m.word.Load()&monitor.MarkHeld == 0 {
		m.dropHashPin()
	}
}

func (m *legacyMonitor) dropHashPin() {
	if m.hashPin.Load() == nil {
		return
	}
	if inflated := m.hashPin.Swap(nil); inflated != nil {
		inflated.Unpin()
	}
}

func (m *legacyMonitor) Inspect() Snapshot {
	s := describe(m.word.Load(), monitor.Find(m.word))
	if s.Depth > 0 {
		s.Depth = max(1, int(m.depth.Load()))
	}
	return s
}
