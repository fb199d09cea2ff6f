//go:build chm_sched

package seam

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/sched"
)

// Parker is a scheduled Parker. Outside a scenario it sleeps on its channel.
type Parker struct{ permits chan struct{} }

// Reset prepares p for a new user.
func (p *Parker) Reset() { p.permits = make(chan struct{}, 1) }

// Park waits for the permit and takes it, or returns false if done is closed.
// Given both, it leaves the permit, which is the harder case for the caller.
func (p *Parker) Park(_ bool, done <-chan struct{}) bool {
	if sched.Active() {
		ready := func() bool { return len(p.permits) > 0 || closed(done) }
		if done == nil {
			sched.AwaitAccess("park", unsafe.Pointer(p), unsafe.Sizeof(*p), ready)
			sched.Wrote()
		} else {
			sched.Await("park", ready)
		}
	}
	if closed(done) {
		return false
	}
	select {
	case <-p.permits:
		return true
	case <-done:
		return false
	}
}

// PendingWake does nothing here, as Offer does it all.
type PendingWake struct{}

// Offer gives p the permit.
func (p *Parker) Offer() PendingWake {
	write("unpark", p)
	select {
	case p.permits <- struct{}{}:
	default:
	}
	return PendingWake{}
}

// Wake does nothing.
func (PendingWake) Wake() {}

// Pool gives each thread back what it put last in this run, which needs no step
// and makes reuse as eager as it can be.
type Pool[T any] struct{ _ byte }

type poolSlot struct {
	thread int
	pool   unsafe.Pointer
}

var pooled = map[poolSlot]any{}

func init() { sched.BeforeRun(func() { clear(pooled) }) }

// Get returns a recycled value, or a new zero one.
func (p *Pool[T]) Get() *T {
	if value := p.Take(); value != nil {
		return value
	}
	return new(T)
}

// Take returns a recycled value, or nil.
func (p *Pool[T]) Take() *T {
	if !sched.Active() {
		return nil
	}
	slot := poolSlot{sched.ThreadID(), unsafe.Pointer(p)}
	value, _ := pooled[slot].(*T)
	delete(pooled, slot)
	return value
}

// Put recycles a value.
func (p *Pool[T]) Put(value *T) {
	if sched.Active() {
		pooled[poolSlot{sched.ThreadID(), unsafe.Pointer(p)}] = value
	}
}

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
