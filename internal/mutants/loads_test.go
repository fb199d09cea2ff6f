package mutants

const (
	engineLoader = "chm/internal/engine/loader.go"
	engineLoads  = "chm/internal/engine/loads.go"
	loadsQueue   = "chm/internal/loads/queue.go"
	waitsGraph   = "internal/waits/waits.go"
)

var loadMutants = []mutant{
	{"sweep calls back with a change still buffered", scenarios, "TestPairs/slot-reuse", []edit{
		// The version still advances, so only the store buffer is at fault.
		{"binlock/binlock.go", `func (w *Word) Advance() { w.bits.Add(oneVersion) }`,
			`func (w *Word) Advance() { seam.InitUint64(&w.bits, w.bits.Load()+oneVersion) }`},
	}},
	{"Delete looks at the bin before the loads", scenarios, "TestLoadsAreDetached", []edit{
		{"chm/internal/engine/write.go", `loading := m.find(&c, types, key, out, policy); c.Entry == nil && !loading`,
			`m.find(&c, types, key, out, Ignore); c.Entry == nil && (c.table == nil || c.table.Shared.gen.loads.Load() == nil || !c.mayBeLoading())`},
	}},
	{"load leaves the table before its value is stored", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoader, `defer l.End(nil).Wake()`, ``},
		{engineLoader, `c.Insert(l.Entry)`, `defer l.End(nil).Wake(); c.Insert(l.Entry)`},
	}},
	{"detached load stores its value", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoader, `if l.Detached() {`, `if false {`},
	}},
	{"load stores its value after a Clear", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoader, `t == nil || t.Shared.gen.loads.Load() != l.Table()`, `t == nil`},
	}},
	{"Clear wakes no writer", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoads, `table.Retire()`, ``},
	}},
	{"writer sleeps through a Clear that missed it", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoads, `turn.SleepIf(current)`, `turn.SleepIf(true)`},
	}},
	{"write follows a load in a cleared generation", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoads, `if current && !queued {`, `if !queued {`},
	}},
	{"load follows another in a cleared generation", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoader, `if !joined && m.currentLoads() == table {`, `if !joined {`},
		{engineLoader, `if m.isIdle(table, hash) {`, `if table.Idle(hash) {`},
	}},
	{"quick insert follows a load in a cleared generation", scenarios, "TestLoadsAreDetached", []edit{
		{engineLoads, `table.Idle(hash) && m.currentLoads() == table`, `table.Idle(hash)`},
	}},
	{"load is in neither place while it moves to the chains", scenarios, "TestLoadsAreDetached", []edit{
		{"chm/internal/loads/shard.go", `s.thin.Load() == nil && s.summary.Load()&bits == 0`, `s.summary.Load()&bits == 0 && s.thin.Load() == nil`},
	}},
	{"load is lost in a resize", scenarios, "TestLoadsSurviveChangesToTheirBin", []edit{
		{engineLoader, `h != nil && c.TryLock(h) || c.lockBin() { break }`, `h == nil || !c.TryLock(h) { return false }; break`},
	}},
	{"write does not wait for a load", scenarios, "TestLoadersOfOneKey", []edit{
		{engineLoads, `queued := l != nil && turn.Await(l)`, `queued := l != nil && false`},
	}},
	{"sweep does not wait for a load", scenarios, "TestSweepsSeeRunningLoads", []edit{
		{engineLoads, `if turn.AwaitIfSafe(l) {`, `if false {`},
	}},
	{"sweep visits a loaded key twice", scenarios, "TestSweepsSeeRunningLoads", []edit{
		{engineLoads, `if layout.Keys.Equal(layout.Key(running[i].Entry), key) {`, `if false {`},
	}},
	{"error is not shared", scenarios, "TestWaitingCallerSharesTheError", []edit{
		{loadsQueue, `&& !q.cancelled && !q.fallible.empty()`, `&& false`},
	}},
	{"error of a cancelled load is shared", scenarios, "TestOnlyEarlyCallersKeepALoaderGoing", []edit{
		{loadsQueue, `q.cancelled = true`, ``},
	}},
	{"loader is cancelled when its first caller leaves", scenarios, "TestOnlyEarlyCallersKeepALoaderGoing", []edit{
		{loadsQueue, `if q.interested > 0 {`, `if false {`},
	}},
	{"woken writer has no turn", scenarios, "TestWaitingWriterGoesBeforeLaterLoads", []edit{
		{loadsQueue, `if next != nil && w.role == writer {`, `if false {`},
	}},
	{"heir that leaves keeps its turn", scenarios, "TestCallersLeave", []edit{
		{engineLoader, `defer turn.Abandon()`, ``},
	}},
	{"search skips the shards that came later", scenarios, "TestTableOfLoadsGrowsAndSpreads", []edit{
		{"chm/internal/loads/table.go", `candidates[1] = shardOf(*shards, hash)`, ``},
	}},
	{"walk comes before the wait is in the graph", scenarios, "TestOneMemberOfACyclePanics", []edit{
		{waitsGraph, `w.BeginUnchecked() if !w.mayCloseCycle() {`,
			`w.goroutine = seam.GoID(); suspect := w.mayCloseCycle(); w.BeginUnchecked(); if !suspect {`},
	}},
	{"every member that sees a cycle panics", scenarios, "TestOneMemberOfACyclePanics", []edit{
		{waitsGraph, `return w.resolve()`, `w.End(); return Cycle{w.edge()}`},
	}},
	{"freed waiter still counts as waiting", scenarios, "TestWaiterThatHasBeenFreedIsInNoCycle", []edit{
		{loadsQueue, `w.wait.Release()`, ``},
	}},
	{"sweep does not give way", scenarios, "TestSweepGivesWayInACycle", []edit{
		{waitsGraph, `member.GiveWay != nil && member.GiveWay()`, `false`},
	}},
}
