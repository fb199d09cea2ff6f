//go:build !chm_sched

package seam

// Go runs f on a new goroutine.
func Go(f func()) { go f() }

// Closed reports whether done, a context's channel or nil, has been closed.
func Closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Cancel calls a context's cancel function.
func Cancel(cancel func()) { cancel() }

// Permit is a Parker for goroutines that are known to be in no synctest bubble. It
// can therefore keep its channel, and takes half the atomics.
type Permit struct{ given chan struct{} }

// Reset prepares p for a new user. The last one must have taken any permit.
func (p *Permit) Reset() {
	if p.given == nil {
		p.given = make(chan struct{}, 1)
	}
}

// Take waits for the permit, or returns false if done is closed first.
func (p *Permit) Take(done <-chan struct{}) bool {
	if done == nil {
		<-p.given
		return true
	}
	select {
	case <-p.given:
		return true
	case <-done:
		return false
	}
}

// Give gives the permit, once for each Take that succeeds. It never blocks.
func (p *Permit) Give() { p.given <- struct{}{} }
