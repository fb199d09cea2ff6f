//go:build !chm_sched

package seam

import (
	"sync"
	"sync/atomic"
)

// Parker puts one goroutine to sleep until another wakes it. It holds at most
// one permit, so an Unpark that comes before the Park is not lost.
type Parker struct {
	permits chan struct{} // nil unless the parker is durable

	gate      sync.Mutex // unlocked while a permit is on offer
	permitted atomic.Bool
}

// Init prepares p, on the goroutine that will park.
//
// A durable parker sleeps on a fresh channel: it can be cancelled and lets the
// clock of testing/synctest run, but must be woken from its own bubble. Any
// other sleeps on a mutex, which may be woken from anywhere.
func (p *Parker) Init(durable bool) {
	if durable {
		p.permits = make(chan struct{}, 1)
		return
	}
	p.gate.Lock()
}

// Park waits for the permit and takes it. It returns false if done, which
// must be nil unless p is durable, is closed first.
func (p *Parker) Park(done <-chan struct{}) bool {
	switch {
	case p.permits == nil:
		p.gate.Lock()
		p.permitted.Store(false)
	case done == nil:
		<-p.permits
	default:
		select {
		case <-p.permits:
		case <-done:
			return false
		}
	}
	return true
}

// Unpark offers the permit. It never blocks.
func (p *Parker) Unpark() {
	if p.permits != nil {
		select {
		case p.permits <- struct{}{}:
		default:
		}
	} else if !p.permitted.Swap(true) {
		p.gate.Unlock()
	}
}
