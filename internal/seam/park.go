//go:build !chm_sched

package seam

import (
	"sync"
	"sync/atomic"
)

// Parker puts one goroutine to sleep until another wakes it. It holds at most
// one permit, so an Offer that comes before the Park is not lost.
//
// A sleeper that has been offered the permit stays asleep until the Wake, even
// if it is cancelled. So a Parker can be reused once no Offer can come.
type Parker struct {
	state atomic.Int32

	// What it sleeps on; see Park.
	gate   sync.Mutex
	cond   sync.Cond
	wakeUp chan struct{} // made for one sleep, since a channel belongs to its bubble
}

// The states of a Parker. Only Offer sets permitted.
const (
	awake = iota
	permitted
	onGate
	onCond
	onChannel
)

// Reset prepares p for a new user, and drops any permit.
func (p *Parker) Reset() {
	if p.cond.L == nil {
		p.cond.L = (*condAnnouncer)(p)
		p.gate.Lock()
	}
	if p.state.Load() != awake {
		p.state.Store(awake)
	}
}

// Park waits for the permit and takes it, or returns false if done is closed
// first.
//
// With durable set or a done channel, the sleep lets the clock of
// testing/synctest run, but must be ended from the same bubble. Otherwise it is
// on a mutex, which may be unlocked from anywhere and shows in the mutex profile.
func (p *Parker) Park(durable bool, done <-chan struct{}) bool {
	switch {
	case done != nil:
		if !p.sleepUnless(done) {
			return false
		}
	case durable:
		p.cond.Wait()
	case p.state.CompareAndSwap(awake, onGate):
		p.gate.Lock()
	}
	p.state.Store(awake)
	return true
}

func (p *Parker) sleepUnless(done <-chan struct{}) bool {
	p.wakeUp = make(chan struct{}, 1)
	if !p.state.CompareAndSwap(awake, onChannel) {
		return true
	}
	select {
	case <-p.wakeUp:
	case <-done:
		if p.state.CompareAndSwap(onChannel, awake) {
			return false
		}
		<-p.wakeUp
	}
	return true
}

// condAnnouncer stands in for the lock of a Parker's sync.Cond. Wait calls
// Unlock once a Signal can no longer be missed, which is the moment to say that
// the goroutine is asleep.
type condAnnouncer Parker

func (*condAnnouncer) Lock() {}

func (p *condAnnouncer) Unlock() {
	if !p.state.CompareAndSwap(awake, onCond) {
		p.cond.Signal()
	}
}

// PendingWake is the costly half of an Offer, to be done with no lock held. The
// zero value does nothing.
type PendingWake struct {
	parker *Parker
	state  int32
}

// Offer gives p the permit. The caller must then call Wake on the result.
func (p *Parker) Offer() PendingWake { return PendingWake{p, p.state.Swap(permitted)} }

// Wake ends the sleep that the Offer found, if any. It never blocks.
func (w PendingWake) Wake() {
	switch w.state {
	case onGate:
		w.parker.gate.Unlock()
	case onCond:
		w.parker.cond.Signal()
	case onChannel:
		w.parker.wakeUp <- struct{}{}
	}
}

// Pool recycles values.
type Pool[T any] struct{ pool sync.Pool }

// Get returns a recycled value as it was put, or a new zero one.
func (p *Pool[T]) Get() *T {
	if value := p.Take(); value != nil {
		return value
	}
	return new(T)
}

// Take returns a recycled value, or nil.
func (p *Pool[T]) Take() *T {
	value, _ := p.pool.Get().(*T)
	return value
}

// Put recycles a value that nobody refers to any more.
func (p *Pool[T]) Put(value *T) { p.pool.Put(value) }
