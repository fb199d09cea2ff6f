//go:build chm_sched

package seam

import "github.com/concurrent/concurrent/internal/sched"

// Go runs f on a new thread or, outside a scenario, a new goroutine.
func Go(f func()) {
	if sched.Active() {
		sched.Go("spawned", f)
	} else {
		go f()
	}
}

// Closed reports whether done, a context's channel or nil, has been closed.
func Closed(done <-chan struct{}) bool {
	if done != nil {
		sched.Step("poll")
	}
	return closed(done)
}

// Cancel calls a context's cancel function, as one step.
func Cancel(cancel func()) {
	sched.Step("cancel")
	cancel()
}

// Permit is a scheduled Permit.
type Permit struct{ Parker }

// Take waits for the permit, or returns false if done is closed.
func (p *Permit) Take(done <-chan struct{}) bool { return p.Park(false, done) }

// Give gives the permit.
func (p *Permit) Give() { p.Offer().Wake() }
