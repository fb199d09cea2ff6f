package mutants

const scenarios = "internal/sched/scenarios"

var mapMutants = []mutant{
	{"no second look", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/node.go", `uint64(h.tags()^seen)|uint64(h.lock.Load()^mark) == 0`, `true`},
	}},
	{"second look skips the tags", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/node.go", `n.tags() == seen && h.lock.Unchanged(mark)`, `h.lock.Unchanged(mark)`},
	}},
	{"traversal skips the second look", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/batch.go", `h.tags() != seen`, `false`},
	}},
	{"second look skips the version", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/node.go", `n.tags() == seen && h.lock.Unchanged(mark)`, `n.tags() == seen`},
	}},
	{"second look loads the version first", scenarios, "TestSlotIsReusedUnderALoad", []edit{
		{"chm/node.go", `uint64(h.tags()^seen)|uint64(h.lock.Load()^mark)`, `uint64(h.lock.Load()^mark)|uint64(h.tags()^seen)`},
	}},
	{"second look at an overflow loads the version first", scenarios, "TestSlotIsReusedUnderALoad", []edit{
		{"chm/node.go", `n.tags() == seen && h.lock.Unchanged(mark)`, `h.lock.Unchanged(mark) && n.tags() == seen`},
	}},
	{"reader waits for the lock", scenarios, "TestPairs/one-key", []edit{
		{"chm/node.go", `return n.tags() == seen &&`, `return !h.lock.Load().Locked() && n.tags() == seen &&`},
	}},
	{"miss skips the bin", scenarios, "TestPairs/grow", []edit{
		{"chm/node.go", `h.lock.Unchanged(mark) && b.Load() == h`, `h.lock.Unchanged(mark)`},
	}},
	{"quick miss skips the bin", scenarios, "TestPairs/grow", []edit{
		{"chm/find.go", `if b.Load() == h {`, `if true {`},
	}},
	{"miss skips the version", scenarios, "TestPairs/split-overflow", []edit{
		{"chm/node.go", `h.lock.Unchanged(mark) && b.Load() == h`, `b.Load() == h`},
	}},
	{"unlinked node loses its next", scenarios, "TestPairs/overflow", []edit{
		{"chm/node.go", `prev.next.Store(n.next.Load())`, `prev.next.Store(n.next.Swap(nil)); n = prev`},
	}},
	{"empty bin filled without a CAS", scenarios, "TestPairs/empty-bin", []edit{
		{"chm/write.go", `if !c.bin().CompareAndSwap(nil, h) {`, `if c.bin().Store(h); false {`},
	}},
	{"home claimed without a CAS", scenarios, "TestPairs/empty-bin", []edit{
		{"chm/slab.go", `if home.metaWord.CompareAndSwap(0, uint64(metaClaimed)) {`, `if home.meta() == 0 { home.setMeta(metaClaimed)`},
	}},
	{"loser of a fill keeps its entry", scenarios, "TestPairs/empty-bin", []edit{
		{"chm/write.go", `withdraw[K, V](&h.node, only(0))`, ``},
	}},
	{"first table stored without a CAS", scenarios, "TestPairs/first-use", []edit{
		{"chm/generation.go", `if !m.root.CompareAndSwap(nil, t) {`, `if m.root.Store(t); false {`},
	}},
	{"no head recheck after locking", scenarios, "TestPairs/treeify", []edit{
		{"chm/cursor.go", `if b.Load() != h {`, `if false {`},
	}},
	{"no head recheck in an upgrade", scenarios, "TestPairs/untreeify", []edit{
		{"chm/cursor.go", `c.bin().Load() == c.head &&`, ``},
	}},
	{"no version advance after a delete", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/write.go", `c.head.lock.UnlockAdvance() } t := c.table`, `c.head.lock.Unlock() }; t := c.table`},
	}},
	{"no version advance after an overwrite", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/write.go", `c.head.lock.UnlockAdvance() } if`, `c.head.lock.Unlock() }; if`},
	}},
	{"value not reread under the lock", scenarios, "TestPairs/one-key", []edit{
		{"chm/write.go", `return entryAt[K, V](c.node, c.slot).value`, `return found`},
	}},
	{"tag published before the slot", scenarios, "TestPairs/slot-reuse", []edit{
		{"chm/write.go", `fillSlot(n, slot, key, value) n.publish(n.tags().with(slot, tag))`, `n.publish(n.tags().with(slot, tag)); fillSlot(n, slot, key, value)`},
	}},
	{"slot cleared before the tag", scenarios, "TestPairs/one-key", []edit{
		{"chm/write.go", `n.publish(n.tags().without(only(c.slot))) clearSlot[K, V](n, c.slot)`, `clearSlot[K, V](n, c.slot); n.publish(n.tags().without(only(c.slot)))`},
	}},
	{"deleted slot not cleared", scenarios, "TestPairs/one-key", []edit{
		{"chm/write.go", `clearSlot[K, V](n, c.slot)`, ``},
	}},
	{"wide value overwritten in place", scenarios, "TestPairs/one-key", []edit{
		{"chm/write.go", `return unsafe.Sizeof(value) <= wordSize && !t.Shared.spare`, `return unsafe.Sizeof(value) > 0`},
	}},
	{"tags swapped in two stores", scenarios, "TestPairs/one-key", []edit{
		{"chm/write.go", `fillSlot(n, spare, key, value)`, `fillSlot(n, spare, key, value); n.publish(seen.without(only(slot)))`},
	}},
	{"overflow entry has no detour", scenarios, "TestPairs/overflow", []edit{
		{"chm/write.go", `h.setMeta(h.meta() | detourOf(tagOf(c.hash)))`, ``},
	}},
	{"panic keeps the lock", scenarios, "TestPairs/empty-bin", []edit{
		{"chm/cursor.go", `c.head.lock.UnlockAdvance()`, ``},
	}},
	{"split forwards before it fills", scenarios, "TestPairs/grow", []edit{
		{"chm/move.go", `h.setMeta(h.meta() | metaSplitting)`, `h.setMeta(h.meta() | metaSplitting); mv.from.Bin(low.Index).Store(marker)`},
	}},
	{"split withdraws before it forwards", scenarios, "TestPairs/grow", []edit{
		{"chm/move.go", `mv.from.Bin(low.Index).Store(marker) withdraw[K, V](&h.node, leaving)`, `withdraw[K, V](&h.node, leaving); mv.from.Bin(low.Index).Store(marker)`},
	}},
	{"split is not flagged", scenarios, "TestPairs/grow", []edit{
		{"chm/move.go", `h.setMeta(h.meta() | metaSplitting)`, ``},
	}},
	{"high head is live too early", scenarios, "TestOverwriteOfABoxThatIsMoving", []edit{
		{"chm/move.go", `upper.head.lock.InitLocked()`, ``},
		{"chm/move.go", `upper.head.lock.Unlock()`, ``},
	}},
	{"no advance before compaction", scenarios, "TestPairs/split-overflow", []edit{
		{"chm/move.go", `compactedOverflow.Hit() h.advance()`, ``},
	}},
	{"no advance after compaction", scenarios, "TestPairs/split-overflow", []edit{
		{"chm/move.go", `h.advance() h.next.Store(lower.rest)`, `h.next.Store(lower.rest)`},
	}},
	{"merge forwards before it fills", scenarios, "TestPairs/shrink", []edit{
		{"chm/move.go", `mv.to.Bin(i).Store(merged)`, `defer mv.to.Bin(i).Store(merged)`},
	}},
	{"empty bin forwarded without a CAS", scenarios, "TestResizeMeetsAChangedBin", []edit{
		{"chm/move.go", `return b.CompareAndSwap(nil, marker)`, `b.Store(marker); return true`},
	}},
	{"mover skips the head recheck", scenarios, "TestResizeMeetsAChangedBin", []edit{
		{"chm/move.go", `if b.Load() != h {`, `if false {`},
	}},
	{"mover waits for the lock", scenarios, "TestResizeMeetsACallback", []edit{
		{"chm/move.go", `if !h.lock.TryLock() {`, `if h.lock.Lock(); false {`},
	}},
	{"busy bin is not retried", scenarios, "TestPairs/grow", []edit{
		{"forwarding/resize.go", `r.giveBack(&span{from: unit, to: unit + 1})`, ``},
	}},
	{"resize begun without a CAS", scenarios, "TestPairs/grow", []edit{
		{"forwarding/resize.go", `if !t.resize.CompareAndSwap(nil, r) {`, `if t.resize.Store(r); false {`},
	}},
	{"finisher skips the threshold", scenarios, "TestResizeMeetsACallback", []edit{
		{"chm/resize.go", `progressed = true`, `return true`},
	}},
	{"resize undoes a Clear", scenarios, "TestPairs/grow", []edit{
		{"chm/resize.go", `if !m.root.CompareAndSwap(t, mv.to) {`, `if m.root.Store(mv.to); false {`},
	}},
	{"traversal keeps all of a merged bin", scenarios, "TestPairs/shrink", []edit{
		{"forwarding/part.go", `return t.mask < p.Mask`, `return false`},
	}},
	{"copy by tag ignores a split under way", scenarios, "TestReadersBesideACompaction", []edit{
		{"chm/batch.go", `if h.meta()&metaSplitting != 0 {`, `if false {`},
	}},
	{"copy by tag ignores a later split", scenarios, "TestPairs/split-overflow", []edit{
		{"chm/batch.go", `return from.Load() == h`, `return true`},
	}},
	{"reservation stays behind in a split", scenarios, "TestReservationsSurvive", []edit{
		{"chm/move.go", `upper.rest = copyReservations[K](overflow, high, nil)`, ``},
	}},
	{"reservation stays behind in a tree", scenarios, "TestReservationsSurvive", []edit{
		{"chm/tree.go", `inheritReservations[K](h, c.head, everyHash)`, ``},
	}},
	{"no advance after a reservation", scenarios, "TestLoadersOfOneKey", []edit{
		{"chm/loader.go", `c.head.lock.UnlockAdvance()`, `c.head.lock.Unlock()`},
	}},
	{"no advance after a load", scenarios, "TestLoadersOfOneKey", []edit{
		{"chm/loader.go", `c.head.advance()`, ``},
	}},
}
