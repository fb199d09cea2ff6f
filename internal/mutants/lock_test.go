package mutants

var lockMutants = []mutant{
	{"waiter asks for no wake-up", "binlock", "TestSchedEntryRacesDeflation", []edit{
		{"internal/monitor/inflated.go", `next := mark | MarkWake`, `next := mark`},
	}},
	{"wake-up not passed on", "binlock", "TestSchedCancelledWaiterPassesTheWakeUpOn", []edit{
		{"internal/monitor/inflated.go", `pathPassOn.Hit() pending = m.offer(successor)`, ``},
	}},
	{"reservation outlasts its waiters", "binlock", "TestSchedCancelledWaiterPassesTheWakeUpOn", []edit{
		{"internal/monitor/starvation.go", `m.word.And(^MarkReserved)`, ``},
	}},
	{"waker finds the monitor first", "binlock", "TestSchedOneLeavesWhileTwoArrive", []edit{
		{"internal/monitor/mark.go", `if word.And(^MarkWake)&MarkWake == 0 { return } m := Find(word)`, `m := Find(word); if word.And(^MarkWake)&MarkWake == 0 { return }`},
	}},
	{"monitor deflates while pinned", "binlock", "TestSchedOneLeavesWhileTwoArrive", []edit{
		{"internal/monitor/table.go", `m.pins--; m.pins == 0`, `m.pins--; true`},
	}},
	{"unlock is a plain store", "binlock", "TestSchedEntryRacesDeflation", []edit{
		{"binlock/binlock.go", `if m := w.bits.Add(delta);`, `m := w.bits.Load() + delta; if w.bits.Store(m);`},
	}},
	{"starving waiter is overtaken", "monitorcore", "TestSchedStarvingWaiterIsNotOvertaken", []edit{
		{"internal/monitor/starvation.go", `m.word.Or(MarkReserved)`, ``},
	}},
	{"signal asks for no wake-up", "monitorcore", "TestSchedWaitMissesNoNotification", []edit{
		{"internal/monitor/waitset.go", `m.askHolderToWake()`, ``},
	}},
	{"timeout swallows a signal", "monitorcore", "TestSchedSignalRacingATimeoutReachesExactlyOneWaiter", []edit{
		{"internal/monitor/waitset.go", `woken := m.park(self, ctx.Done())`, `woken := m.park(self, ctx.Done()); if !woken { err = ctx.Err() }`},
	}},
	{"bias revoked without a barrier", "monitorcore", "TestSchedRevocationRacesTheOwner", []edit{
		{"monitorcore/biaspolicy.go", `seam.HeavyFence()`, ``},
	}},
	{"biased owner ignores the epoch", "monitorcore", "TestSchedNewEpochRacesTheOwnerAndARival", []edit{
		{"monitorcore/biased.go", `!g.revoked.Load() && g.epoch == g.policy.epoch.Load()`, `!g.revoked.Load()`},
	}},
	{"fair lock lets a newcomer in", "monitorcore", "TestSchedFairLockIsNotOvertaken", []edit{
		{"monitorcore/reentrant.go", `(!l.fair || l.queue.Blocked() == 0) &&`, ``},
	}},
}
