package keylock

import (
	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// latch guards a shard for the few steps of one call. It differs from a
// sync.Mutex in two ways. Its release wakes nobody, so needs no atomic write on
// amd64, which halves the atomic writes of an uncontended key. And it spins even
// while other goroutines are ready to run: an Unlock that slept here would keep
// its key meanwhile.
//
// Nobody sleeps on held. A contender that has spun in vain takes turn, and then
// polls, yielding its processor. Newcomers stay out of its way, and so line up
// asleep on turn, which starves nobody.
type latch struct {
	held    seam.Uint64
	polling seam.Bool
	turn    seam.Mutex
	spinner park.Spinner
}

func (l *latch) tryLock() bool { return !l.polling.Load() && l.held.CompareAndSwap(0, 1) }

// lockSlow follows a tryLock that failed.
func (l *latch) lockSlow() {
	if l.spinner.AsNewcomer(park.Seldom, func() bool { return l.held.Load() == 0 && l.tryLock() }) {
		return
	}
	pathPoll.Hit()
	l.turn.Lock()
	defer l.turn.Unlock()
	l.polling.Store(true)
	for !l.held.CompareAndSwap(0, 1) {
		seam.Yield()
	}
	l.polling.Store(false)
}

// unlock may return while its store is still buffered. Until that is seen the
// latch looks held, so nobody can find the shard in its older state.
func (l *latch) unlock() { seam.Publish(&l.held, 0) }
