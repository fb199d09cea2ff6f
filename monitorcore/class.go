package monitorcore

import (
	"context"
	"fmt"

	"github.com/concurrent/concurrent/internal/seam"
)

// Mode is one of the ways in which HotSpot has implemented monitors. All give
// the same guarantees, at different costs.
type Mode int

const (
	// ModeLightweight is how a plain [Monitor] works: locking leaves the
	// header in place, and the inflated monitor is in a side table.
	ModeLightweight Mode = iota
	// ModeLegacy moves the header into a lock record, and adds an empty record
	// for each re-entry. Asking for the hash of a locked monitor inflates it.
	ModeLegacy
	// ModeMonitor is always inflated.
	ModeMonitor
	// ModeBiased lets the first goroutine to lock a monitor go on locking it
	// with no atomic write, until another one revokes the bias at great cost.
	ModeBiased
)

// String returns the mode's name in lower case.
func (m Mode) String() string {
	return nameOf(m, "Mode", "lightweight", "legacy", "monitor", "biased")
}

// Class is a locking mode and a bias epoch, shared by its monitors. The zero
// value has [ModeLightweight].
type Class struct {
	mode Mode
	bias biasPolicy
}

// NewClass returns a class of monitors. It panics if mode is unknown. The
// first class of [ModeBiased] takes some milliseconds to make.
func NewClass(mode Mode) *Class {
	if mode < ModeLightweight || mode > ModeBiased {
		panic(fmt.Sprintf("monitorcore: unknown locking mode %d", int(mode)))
	}
	if mode == ModeBiased {
		seam.PrepareHeavyFence()
	}
	return &Class{mode: mode}
}

// Mode returns the class's locking mode.
func (c *Class) Mode() Mode { return c.mode }

// NewMonitor returns an unlocked monitor of the class.
func (c *Class) NewMonitor() *ClassMonitor {
	m := new(ClassMonitor)
	switch c.mode {
	case ModeLegacy:
		m.other = newLegacyMonitor(&m.biased.thin.word)
	case ModeMonitor:
		m.other = newHeavyMonitor(&m.biased.thin.word)
	case ModeBiased:
		m.biased.offer(&c.bias)
	}
	return m
}

// modeMonitor is what each mode implements.
type modeMonitor interface {
	lockSlow(id int64)
	unlockSlow(id int64)
	LockContext(ctx context.Context) error
	TryLock() bool
	WaitContext(ctx context.Context) error
	notify(all bool)
	IdentityHash() uint32
	Inspect() Snapshot
}

// ClassMonitor is a [Monitor] that works in the mode of its class. The zero
// value has [ModeLightweight].
type ClassMonitor struct {
	biased biasedMonitor // with no grant, it is a lightweight monitor
	other  modeMonitor   // if not nil, used instead
}

func (m *ClassMonitor) mode() modeMonitor {
	if m.other != nil {
		return m.other
	}
	return &m.biased
}

// Lock is [Monitor.Lock].
func (m *ClassMonitor) Lock() {
	fastOr(m, seam.GoID, (*ClassMonitor).lockFast, (*ClassMonitor).lockSlow)
}

func (m *ClassMonitor) lockFast(id int64) bool {
	return m.biased.stepIfOwner(id, 1, maxBiasedDepth, (*biasGrant).step)
}

func (m *ClassMonitor) lockSlow(id int64) {
	if !m.lightweight() || !m.biased.thin.lockFast(id) {
		m.mode().lockSlow(id)
	}
}

// Unlock is [Monitor.Unlock].
func (m *ClassMonitor) Unlock() {
	fastOr(m, seam.GoID, (*ClassMonitor).unlockFast, (*ClassMonitor).unlockSlow)
}

func (m *ClassMonitor) unlockFast(id int64) bool {
	return m.biased.stepIfOwner(id, -1, 0, (*biasGrant).step)
}

func (m *ClassMonitor) unlockSlow(id int64) {
	if !m.lightweight() || !m.biased.thin.unlockFast(id) {
		m.mode().unlockSlow(id)
	}
}

func (m *ClassMonitor) lightweight() bool { return m.other == nil && m.biased.grant.Load() == nil }

// LockContext is [Monitor.LockContext].
func (m *ClassMonitor) LockContext(ctx context.Context) error { return m.mode().LockContext(ctx) }

// TryLock is [Monitor.TryLock].
func (m *ClassMonitor) TryLock() bool { return m.mode().TryLock() }

// Do is [Monitor.Do].
func (m *ClassMonitor) Do(f func()) {
	m.Lock()
	defer m.Unlock()
	f()
}

// Wait is [Monitor.Wait].
func (m *ClassMonitor) Wait() { _ = m.WaitContext(context.Background()) }

// WaitContext is [Monitor.WaitContext].
func (m *ClassMonitor) WaitContext(ctx context.Context) error { return m.mode().WaitContext(ctx) }

// Notify is [Monitor.Notify].
func (m *ClassMonitor) Notify() { m.mode().notify(false) }

// NotifyAll is [Monitor.NotifyAll].
func (m *ClassMonitor) NotifyAll() { m.mode().notify(true) }

// IdentityHash is [Monitor.IdentityHash]. It revokes a bias, and in
// [ModeLegacy] it inflates a locked monitor.
func (m *ClassMonitor) IdentityHash() uint32 { return m.mode().IdentityHash() }

// Inspect is [Monitor.Inspect]. It changes no state.
func (m *ClassMonitor) Inspect() Snapshot { return m.mode().Inspect() }
