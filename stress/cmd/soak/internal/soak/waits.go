package soak

const (
	turns    = 400
	handOffs = 600
	// maxWaiters is small because each NotifyAll wakes all of them.
	maxWaiters = 16
)

// runTurns has goroutines take turns in order. Nobody has a timer, so one lost
// wake-up stops them all.
func runTurns(r *round, l lock) {
	takers := min(r.config.Goroutines, maxWaiters)
	turn := 0
	r.parallel("taking turns", takers, func(w *worker) {
		for mine := w.id; mine < turns; mine += takers {
			holding(w, l, 1+w.IntN(3), func() {
				for turn != mine {
					l.Wait()
					w.did("Wait")
				}
				turn++
				l.NotifyAll()
			})
			w.did("NotifyAll")
		}
	})
	r.alone("after taking turns", func(w *worker) { auditLock(w, l) })
}

// runHandOffs passes one token at a time, with one Notify, to waiters of whom
// some keep timing out. Those take the token only when notified, so one that
// swallows a notification as it leaves strands the token for good.
func runHandOffs(r *round, l lock) {
	var offered, closed bool
	taken := make(chan struct{}, 1)
	take := func() {
		if offered {
			offered = false
			taken <- struct{}{}
		}
	}
	offer := func(w *worker) {
		for range handOffs {
			l.Do(func() {
				offered = true
				l.Notify()
			})
			<-taken
			w.did("Notify")
		}
		l.Do(func() {
			closed = true
			l.NotifyAll()
		})
	}
	waitPatiently := func() {
		for take(); !closed; take() {
			l.Wait()
		}
	}
	// Timeouts are not progress: they go on while the token is stranded.
	waitImpatiently := func(w *worker) {
		for !closed && w.ok() {
			ctx, cancel := w.impatient()
			if l.WaitContext(ctx) == nil {
				take()
				w.counts["WaitContext"]++
			} else {
				w.counts["WaitContext, cancelled"]++
			}
			cancel()
		}
	}
	r.parallel("hand-offs", min(max(r.config.Goroutines, 3), maxWaiters), func(w *worker) {
		switch {
		case w.id == 0:
			offer(w)
		case w.id%2 == 1:
			holding(w, l, 1+w.IntN(3), waitPatiently)
		default:
			holding(w, l, 1+w.IntN(3), func() { waitImpatiently(w) })
		}
	})
	r.alone("after hand-offs", func(w *worker) { auditLock(w, l) })
}
