package mutants

var lockMutants = []mutant{
	{"waiter asks for no wake-up", "binlock", "TestSchedEntryRacesDeflation", []edit{
		{"internal/monitor/inflated.go", `next := mark | MarkWake`, `next := mark`},
	}},
	{"wake-up not passed on", "binlock", "TestSchedCancelledWaiterPassesTheWakeUpOn", []edit{
		{"internal/monitor/inflated.go", `pathPassOn.Hit() pending = m.offer()`, ``},
	}},
	{"starvation mode outlasts its waiters", "binlock", "TestSchedCancelledWaiterPassesTheWakeUpOn", []edit{
		{"internal/monitor/inflated.go", `m.word.And(^MarkStarving)`, ``},
	}},
	{"waker finds the monitor first", "binlock", "TestSchedOneLeavesWhileTwoArrive", []edit{
		{"internal/monitor/mark.go", `if word.And(^MarkWake)&MarkWake == 0 { return } m := Find(word)`, `m := Find(word); if word.And(^MarkWake)&MarkWake == 0 { return }`},
	}},
	{"monitor deflates while pinned", "binlock", "TestSchedOneLeavesWhileTwoArrive", []edit{
		{"internal/monitor/table.go", `m.pins.Add(-1) == 0`, `m.pins.Add(-1) >= 0`},
		{"internal/monitor/table.go", `m.addPinAbove(1, -1)`, `false`},
	}},
	{"unlock is a plain store", "binlock", "TestSchedEntryRacesDeflation", []edit{
		{"binlock/binlock.go", `if m := w.bits.Add(delta);`, `m := w.bits.Load() + delta; if w.bits.Store(m);`},
	}},
	{"starving waiter is overtaken", "monitorcore", "TestSchedStarvingWaiterIsNotOvertaken/monitor", []edit{
		{"internal/monitor/inflated.go", `m.word.Or(MarkStarving)`, ``},
	}},
	{"signal asks for no wake-up", "monitorcore", "TestSchedWaitMissesNoNotification", []edit{
		{"internal/monitor/waitset.go", `m.askHolderToWake()`, ``},
	}},
	{"timeout swallows a signal", "monitorcore", "TestSchedSignalRacingATimeoutReachesExactlyOneWaiter", []edit{
		{"internal/monitor/waitset.go", `woken := self.Park(&m.shard.spinner, ctx.Done())`, `woken := self.Park(&m.shard.spinner, ctx.Done()); if !woken { err = ctx.Err() }`},
	}},
	{"bias revoked without a barrier", "monitorcore", "TestSchedRevocationRacesTheOwner", []edit{
		{"monitorcore/biaspolicy.go", `seam.HeavyFence()`, ``},
	}},
	{"biased owner ignores the epoch", "monitorcore", "TestSchedNewEpochRacesTheOwnerAndARival", []edit{
		{"monitorcore/biased.go", `!g.revoked.Load() && g.epoch == g.policy.epoch.Load()`, `!g.revoked.Load()`},
	}},
	{"cancelled waiter keeps the monitor", "monitorcore", "TestSchedCancellationBeforeTheUnlockWins/monitor", []edit{
		{"internal/monitor/inflated.go", `if acquired && err != nil {`, `if acquired { return nil }; if false {`},
	}},

	// The queued synchronizer.
	{"fair lock lets a newcomer in", "monitorcore", "TestSchedFairLockIsNotOvertaken", []edit{
		{"internal/aqs/queue.go", `if q.fair && q.owner.State.Load()&Barred == 0 {`, `if false {`},
	}},
	{"fair lock stays barred", "monitorcore", "TestSchedTwoThreadsExcludeEachOtherAcrossDeflation/fair", []edit{
		{"internal/aqs/queue.go", `|| q.fair && q.waiters.Len() == 1`, ``},
	}},
	{"successor parks with no second try", "monitorcore", "TestSchedTwoThreadsExcludeEachOtherAcrossDeflation/barging", []edit{
		{"internal/aqs/queue.go", `if acquired = try(); acquired { break }`, ``},
	}},
	{"successor tries before it sets the flag", "monitorcore", "TestSchedTwoThreadsExcludeEachOtherAcrossDeflation/barging", []edit{
		{"internal/aqs/queue.go", `q.owner.askToWake() if acquired = try(); acquired { break }`, `if acquired = try(); acquired { break }; q.owner.askToWake()`},
	}},
	{"releaser clears the flag last", "monitorcore", "TestSchedOneLeavesWhileTwoArrive/barging", []edit{
		{"internal/aqs/synchronizer.go", `if !s.wake.Swap(false) { return }`, `defer s.wake.Store(false)`},
	}},
	{"winner sets no flag for the next waiter", "monitorcore", "TestSchedOneLeavesWhileTwoArrive/barging", []edit{
		{"internal/aqs/queue.go", `case acquired && !self.Shared: q.owner.askToWake()`, `case acquired && !self.Shared:`},
	}},
	{"cancelled successor wakes nobody", "monitorcore", "TestSchedCancellationBeforeTheUnlockWins/barging", []edit{
		{"internal/aqs/queue.go", `case !wasSuccessor:`, `case !wasSuccessor || !acquired:`},
	}},
	{"cancelled waiter keeps the synchronizer", "monitorcore", "TestSchedCancellationBeforeTheUnlockWins/barging", []edit{
		{"internal/aqs/synchronizer.go", `if acquired && err != nil {`, `if acquired { return nil }; if false {`},
	}},
	{"starving waiter of a synchronizer is overtaken", "monitorcore", "TestSchedStarvingWaiterIsNotOvertaken/barging", []edit{
		{"internal/aqs/queue.go", `q.starvation.Begin(&q.waiters) {`, `false {`},
	}},
	{"signal sets no flag", "monitorcore", "TestSchedWaitMissesNoNotification/barging", []edit{
		{"internal/aqs/condition.go", `s.askToWake()`, ``},
	}},
	{"timeout swallows a signal of a condition", "monitorcore", "TestSchedSignalRacingATimeoutReachesExactlyOneWaiter/barging", []edit{
		{"internal/aqs/condition.go", `q.withdraw(c, self); withdrew {`, `q.withdraw(c, self); withdrew || true {`},
	}},

	// The read-write lock.
	{"reader takes no second look", "monitorcore", "TestSchedWriterExcludesAReader", []edit{
		{"monitorcore/readwrite.go", `l.writer.sync.State.Load()&monitor.MarkHeld == 0 || l.backOut(id)`, `true`},
	}},
	{"TryLock scans only before its claim", "monitorcore", "TestSchedTriesExcludeEachOther", []edit{
		{"monitorcore/readwrite.go", `alone := l.readers.none()`, `alone := true`},
	}},
	{"reader that backs out wakes no writer", "monitorcore", "TestSchedSharedReleaseRacesANewReader", []edit{
		{"monitorcore/readwrite.go", `pathReaderBacksOut.Hit() l.runlock(id)`, `l.readers.remove(id)`},
	}},
	{"queued reader wakes no other", "monitorcore", "TestSchedQueuedReadersEnterTogether", []edit{
		{"internal/aqs/queue.go", `case acquired && !self.Shared:`, `case acquired:`},
	}},
	{"queue of readers bars readers", "monitorcore", "TestSchedQueueOfReadersTurnsNoReaderAway", []edit{
		{"internal/aqs/queue.go", `(q.sharers < q.waiters.Len() || self.WokeBefore()) &&`, ``},
	}},
	{"writer that gives up wakes no reader", "monitorcore", "TestSchedWriterThatGivesUpLetsReadersIn", []edit{
		{"monitorcore/readwrite.go", `pathWriterGivesUp.Hit() l.writer.release(id)`, `l.writer.sync.State.Add(-claimOf(id))`},
	}},
	{"scan looks at the overflow first", "monitorcore", "TestSchedReaderReadsAgainBesideAWriter", []edit{
		{"monitorcore/readers.go", `taken := r.only.Load()`, `overflowed := r.overflowed.Load(); taken := r.only.Load()`},
		{"monitorcore/readers.go", `taken == 0 && !r.overflowed.Load()`, `taken == 0 && !overflowed`},
	}},

	// The lock for each key.
	{"entry is removed under its waiters", "internal/keylock", "TestSchedOneLeavesAKeyWhileTwoArrive", []edit{
		{"internal/keylock/keylock.go", `if e.waiters == 0 { s.remove(e)`, `if true { s.remove(e)`},
	}},
	{"key is released after its shard", "internal/keylock", "TestSchedEntryIsReusedAfterACancellation", []edit{
		{"internal/keylock/keylock.go", `var waiting *monitor.Monitor`, `s.Close(); var waiting *monitor.Monitor`},
		{"internal/keylock/keylock.go", `s.Close() if waiting != nil`, `if waiting != nil`},
	}},
	{"poller takes a held latch", "internal/keylock", "TestSchedPollerRacesANewcomer", []edit{
		{"internal/keylock/latch.go", `for !l.held.CompareAndSwap(0, 1) { seam.Yield() }`, `for l.held.Load() != 0 { seam.Yield() }; l.held.Store(1)`},
	}},
	{"spare entry has a free word", "internal/keylock", "TestSchedEntryIsReusedAfterACancellation", []edit{
		{"internal/keylock/keylock.go", `e.word.Or(monitor.MarkHeld)`, ``},
	}},
}
