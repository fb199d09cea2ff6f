package lockbench

// The timed loops. As written here they call a lock through an interface;
// loops_gen.go has a copy for each type of lock that calls it directly.

//go:generate go run ../specialize loops.go mutex monitor class reentrant channel semaphore

import "time"

type boxedLoops struct{ boxedLock }

func (l boxedLoops) cycle(times int, count *int) {
	for range times {
		l.Lock()
		*count++
		l.Unlock()
	}
}

func (l boxedLoops) contend(c *contest) (acquired int) {
	hold, outside, timed := c.hold, c.outside, c.waits != nil
	var asked time.Duration // the first wait began with the contest
	for {
		l.Lock()
		if timed {
			c.recordWait(asked)
		}
		if c.over {
			l.Unlock()
			return acquired
		}
		c.score()
		work(hold)
		l.Unlock()
		acquired++
		work(outside)
		if timed {
			asked = time.Since(c.start)
		}
	}
}
