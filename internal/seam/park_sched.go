//go:build chm_sched

package seam

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/sched"
)

// Parker is a scheduled Parker. Outside a scenario it sleeps on its channel.
type Parker struct{ permits chan struct{} }

// Init prepares p.
func (p *Parker) Init(bool) { p.permits = make(chan struct{}, 1) }

// Park waits for the permit and takes it, or returns false if done is closed.
// Given both, it leaves the permit, which is the harder case for the caller.
func (p *Parker) Park(done <-chan struct{}) bool {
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

// Unpark offers the permit.
func (p *Parker) Unpark() {
	write("unpark", p)
	select {
	case p.permits <- struct{}{}:
	default:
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
