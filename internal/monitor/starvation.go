package monitor

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// starvationLimit is how long newcomers may overtake a successor.
	starvationLimit = time.Millisecond
	// maxWakeUps stands in for that limit where the clock is fake.
	maxWakeUps = 16

	// A reserved lock lies idle while each waiter wakes. A long queue starves
	// all the time, so after a reservation newcomers get a respite of a few
	// times its length, but no more than a time slice.
	respiteFactor = 4
	maxRespite    = 10 * time.Millisecond
)

// reservation keeps a lock for everyone who was queued when the successor
// starved. One for the successor alone would not do: it would wake the next
// waiter and keep the processor, so each in turn would wait a time slice.
//
// It is guarded by its monitor's mu. MarkReserved is set while last is not nil.
type reservation struct {
	last              *waiter // the youngest waiter that it covers
	began, respiteEnd time.Duration
}

// reserveIfStarving is for a successor that has been woken so many times.
func (m *Monitor) reserveIfStarving(self *waiter, wakeUps int) {
	if m.word.Load()&MarkReserved != 0 {
		return
	}
	now := seam.Now()
	regardless := testmode.Tiny || wakeUps >= maxWakeUps
	if !regardless && now-self.since < starvationLimit {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := &m.reservation; regardless || now >= r.respiteEnd {
		pathReserve.Hit()
		m.drain()
		r.last, r.began = m.entries.last, now
		m.word.Or(MarkReserved)
	}
}

// uncover takes a waiter that is about to leave out of the reservation, which
// ends with the last one. The caller holds mu.
func (m *Monitor) uncover(w *waiter) {
	r := &m.reservation
	if r.last != w {
		return
	}
	if r.last = w.prev; r.last != nil {
		pathCancelReserved.Hit()
		return
	}
	m.word.And(^MarkReserved)
	now := seam.Now()
	r.respiteEnd = now + min(respiteFactor*min(now-r.began, maxRespite), maxRespite)
}
