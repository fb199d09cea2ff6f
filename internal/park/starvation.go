package park

import (
	"time"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// starvationLimit is how long newcomers may overtake a successor.
	starvationLimit = time.Millisecond
	// Where the clock is fake, counts of the successor's wake-ups stand in for
	// that limit and for the respite. A real respite is too short for so many.
	starvationWakeUps, respiteWakeUps = 16, 4096
	// Two looks at the clock add a fifth to the cost of a wait for a signal. So
	// such a waiter starts its clock only when it first loses the lock, but for
	// one in clockEvery, which notices a queue that moves too slowly.
	clockEvery = 8

	// In starvation mode a lock lies idle while each waiter wakes. A long queue
	// starves all the time, so afterwards newcomers get a respite of a few times
	// the mode's length, but no more than a time slice.
	respiteFactor = 4
	maxRespite    = 10 * time.Millisecond
)

// StartClock notes when w began to wait for the lock, unless that is known.
func (w *Waiter) StartClock() {
	if !w.clocked {
		w.since, w.clocked = seam.Now(), true
	}
}

// WokeStarving is for a successor to call each time it wakes. It reports whether
// newcomers have overtaken it for too long.
func (w *Waiter) WokeStarving() bool {
	if !w.clocked {
		return false
	}
	w.wakeUps++
	return w.woke(starvationWakeUps) || seam.Now()-w.since >= starvationLimit
}

// WokeBefore reports whether w has woken, and lost the lock to a newcomer.
func (w *Waiter) WokeBefore() bool { return w.wakeUps > 1 }

func (w *Waiter) woke(times int) bool { return testmode.Tiny || w.wakeUps >= times }

// StarvationMode keeps a lock for everyone who was queued when the successor
// starved. Keeping it for the successor alone would not do: that would wake the
// next waiter and keep the processor, so each in turn would wait a time slice.
//
// The mutex of the lock's queue guards it.
type StarvationMode struct {
	last              *Waiter // the youngest waiter that it covers; nil while it is off
	began, respiteEnd time.Duration
}

// Begin turns the mode on for a queue whose successor starves, unless it is on
// or newcomers have a respite. If it reports true, the caller must bar them.
func (m *StarvationMode) Begin(queue *List) bool {
	now := seam.Now()
	inRespite := m.began <= now && now < m.respiteEnd // a fake clock may be far behind
	if m.last != nil || inRespite && !queue.first.woke(respiteWakeUps) {
		return false
	}
	pathStarving.Hit()
	m.last, m.began = queue.last, now
	return true
}

// EndsWith is told of each waiter that is about to leave the queue. It reports
// whether that was the last one covered, so that newcomers must be let in again.
func (m *StarvationMode) EndsWith(w *Waiter) bool {
	if m.last != w {
		return false
	}
	if m.last = w.prev; m.last != nil {
		pathCancelStarving.Hit()
		return false
	}
	now := seam.Now()
	m.respiteEnd = now + min(respiteFactor*min(now-m.began, maxRespite), maxRespite)
	return true
}
