package aqs

import (
	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

// queue holds the goroutines that wait for one synchronizer.
type queue struct {
	owner   *Synchronizer
	rules   Rules
	fair    bool
	spinner park.Spinner

	// mu guards the rest, and the changes of Barred.
	mu         seam.Mutex
	waiters    park.List
	sharers    int // the waiters in shared mode
	starvation park.StarvationMode
	conditions []*Condition // those that have waiters
}

// turn is how a waiter stands when it begins to compete.
type turn uint8

const (
	behind turn = iota // it must sleep until it is the successor
	first              // it is the successor, and has not slept
	woken              // it is the successor, and has just been woken
)

func (q *queue) enqueue(w *park.Waiter) turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiters.Append(w)
	if w.Shared {
		q.sharers++
	}
	q.barIfFair()
	return q.turnOf(w)
}

// turnOf is for a waiter that is awake of its own accord. The caller holds mu.
func (q *queue) turnOf(w *park.Waiter) turn {
	if q.waiters.First() == w {
		return first
	}
	return behind
}

// barIfFair follows each addition to the queue. The caller holds mu.
func (q *queue) barIfFair() {
	if q.fair && q.owner.State.Load()&Barred == 0 {
		q.owner.State.Or(Barred)
	}
}

// compete takes the lock for a queued waiter, or reports false once done is
// closed. Either way the waiter has left the queue and is recycled.
func (q *queue) compete(self *park.Waiter, done <-chan struct{}, t turn) (acquired bool) {
	try := func() bool { return q.rules.TryAcquire(Mode(self.Shared), self.Goroutine, 0) }
	for ; t != behind || self.Park(&q.spinner, done); t = behind {
		slept := t != first
		if slept && q.owner.State.Load()&Barred == 0 && self.WokeStarving() {
			q.barNewcomers(self)
		}
		// A barging waiter that has not slept has just spun.
		if acquired = (slept || q.fair) && q.spinner.AsSuccessor(try); acquired {
			break
		}
		q.owner.askToWake()
		if acquired = try(); acquired {
			break
		}
		self.StartClock()
	}
	q.leave(self, acquired)
	return acquired
}

// barNewcomers is for a successor that has waited long. But in a queue of
// sharers alone, behind a free lock, it has only waited for a processor. To bar
// newcomers then would refill the queue with them, again and again.
func (q *queue) barNewcomers(self *park.Waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if (q.sharers < q.waiters.Len() || self.WokeBefore()) && q.starvation.Begin(&q.waiters) {
		q.owner.State.Or(Barred)
	}
}

// leave takes a waiter off the queue, and recycles it. The next waiter has never
// set the wake flag, so a successor must provide for it. One that holds the
// lock alone sets the flag, which its own release will see. One that shares the
// lock or has given up wakes the next waiter, who may be able to go on now.
func (q *queue) leave(self *park.Waiter, acquired bool) {
	var pending seam.PendingWake
	q.mu.Lock()
	wasSuccessor := q.waiters.First() == self
	if q.starvation.EndsWith(self) || q.fair && q.waiters.Len() == 1 {
		q.owner.State.And(^Barred)
	}
	q.waiters.Remove(self)
	if self.Shared {
		q.sharers--
	}
	q.spinner.SuccessorRuns()
	switch {
	case q.waiters.Len() == 0:
		if q.owner.wake.Load() {
			q.owner.wake.Store(false) // spares the next release its slow path
		}
	case !wasSuccessor:
	case acquired && !self.Shared:
		q.owner.askToWake()
	default:
		pathPassOn.Hit()
		pending = q.offer()
	}
	q.mu.Unlock()
	pending.Wake()
	self.Recycle()
}

func (q *queue) offer() seam.PendingWake { return q.waiters.OfferToFirst(&q.spinner) }

// lengthOf returns the length of a list that mu guards. q may be nil.
func (q *queue) lengthOf(list func() int) int {
	if q == nil {
		return 0
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return list()
}

// The rare paths, which tests assert that they reach.
var (
	pathPassOn            = testmode.NewPath("synchronizer: wake-up passed on")
	pathCancelBeatsUnlock = testmode.NewPath("synchronizer: cancelled waiter gives the lock back")
)
