package mutants

var lockMutants = []mutant{
	{"waiter asks for no wake-up", "binlock", "TestSchedEntryRacesDeflation", []edit{
		{"monitorcore/inflated.go", `next := mark | MarkWake`, `next := mark`},
	}},
	{"wake-up not passed on", "binlock", "TestSchedCancelledWaiterPassesTheWakeUpOn", []edit{
		{"monitorcore/inflated.go", `pathPassOn.Hit() wakening = m.offer(successor)`, ``},
	}},
	{"reservation outlasts its waiters", "binlock", "TestSchedCancelledWaiterPassesTheWakeUpOn", []edit{
		{"monitorcore/starvation.go", `m.word.And(^MarkReserved)`, ``},
	}},
	{"waker finds the monitor first", "binlock", "TestSchedOneLeavesWhileTwoArrive", []edit{
		{"monitorcore/mark.go", `if word.And(^MarkWake)&MarkWake == 0 { return } m := findMonitor(word)`, `m := findMonitor(word); if word.And(^MarkWake)&MarkWake == 0 { return }`},
	}},
	{"monitor deflates while pinned", "binlock", "TestSchedOneLeavesWhileTwoArrive", []edit{
		{"monitorcore/table.go", `m.pins--; m.pins == 0`, `m.pins--; true`},
	}},
	{"unlock is a plain store", "binlock", "TestSchedEntryRacesDeflation", []edit{
		{"binlock/binlock.go", `if m := w.bits.Add(delta);`, `m := w.bits.Load() + delta; if w.bits.Store(m);`},
	}},
	{"starving waiter is overtaken", "monitorcore", "TestSchedStarvingWaiterIsNotOvertaken", []edit{
		{"monitorcore/starvation.go", `m.word.Or(MarkReserved)`, ``},
	}},
	{"signal asks for no wake-up", "monitorcore", "TestSchedWaitMissesNoNotification", []edit{
		{"monitorcore/waitset.go", `m.askHolderToWake()`, ``},
	}},
	{"timeout swallows a signal", "monitorcore", "TestSchedSignalRacingATimeoutReachesExactlyOneWaiter", []edit{
		{"monitorcore/waitset.go", `woken := m.park(self, ctx.Done())`, `woken := m.park(self, ctx.Done()); if !woken { err = ctx.Err() }`},
	}},
	{"bias revoked without a barrier", "monitorcore", "TestSchedRevocationRacesTheOwner", []edit{
		{"monitorcore/biaspolicy.go", `seam.FenceOwners()`, ``},
	}},
	{"biased owner ignores the epoch", "monitorcore", "TestSchedNewEpochRacesTheOwnerAndARival", []edit{
		{"monitorcore/biased.go", `!g.revoked.Load() && g.epoch == g.policy.epoch.Load()`, `!g.revoked.Load()`},
	}},
	{"fair lock lets a newcomer in", "monitorcore", "TestSchedFairLockIsNotOvertaken", []edit{
		{"monitorcore/reentrant.go", `(!l.fair || l.queue.blocked.Load() == 0) &&`, ``},
	}},
}
