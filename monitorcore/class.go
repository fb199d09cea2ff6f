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

// NewClass returns a class of monitors. It panics if mode is unknown.
func NewClass(mode Mode) *Class {
	if mode < ModeLightweight || mode > ModeBiased {
		panic(fmt.Sprintf("monitorcore: unknown locking mode %d", int(mode)))
	}
	return &Class{mode: mode}
}

// Mode returns the class's locking mode.
func (c *Class) Mode() Mode { return c.mode }

// NewMonitor returns an unlocked monitor of the class.
func (c *Class) NewMonitor() *ClassMonitor {
	switch c.mode {
	case ModeLegacy:
		return &ClassMonitor{impl: newLegacyMonitor()}
	case ModeMonitor:
		return &ClassMonitor{impl: newHeavyMonitor()}
	case ModeBiased:
		biased := newBiasedMonitor(&c.bias)
		return &ClassMonitor{impl: biased, biased: biased}
	default:
		return &ClassMonitor{impl: new(Monitor)}
	}
}

// modeMonitor is what each mode implements.
type modeMonitor interface {
	Lock()
	LockContext(ctx context.Context) error
	TryLock() bool
	Unlock()
	WaitContext(ctx context.Context) error
	notify(all bool)
	IdentityHash() uint32
	Inspect() Snapshot
}

// ClassMonitor is a [Monitor] that works in the mode of its class. Make one
// with [Class.NewMonitor].
type ClassMonitor struct {
	impl   modeMonitor
	biased *biasedMonitor // impl, in ModeBiased: the owner's path is too short for a second call
}

func (m *ClassMonitor) mode() modeMonitor {
	if m.impl == nil {
		panic("monitorcore: a ClassMonitor must come from Class.NewMonitor")
	}
	return m.impl
}

// Lock is [Monitor.Lock].
func (m *ClassMonitor) Lock() {
	if b := m.biased; b != nil {
		if grant := b.grant.Load(); grant != nil && grant.owner == seam.GoID() {
			if depth := grant.depth.Peek() + 1; depth <= maxBiasedDepth() && (grant.step(depth) || b.settleStep(grant, depth)) {
				return
			}
		}
	}
	m.mode().Lock()
}

// Unlock is [Monitor.Unlock].
func (m *ClassMonitor) Unlock() {
	if b := m.biased; b != nil {
		if grant := b.grant.Load(); grant != nil && grant.owner == seam.GoID() {
			if depth := grant.depth.Peek(); depth > 0 && (grant.step(depth-1) || b.settleStep(grant, depth-1)) {
				return
			}
		}
	}
	m.mode().Unlock()
}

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
