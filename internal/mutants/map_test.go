package mutants

import "slices"

const scenarios = "internal/sched/scenarios"

const (
	typedLoad    = "chm/internal/typed/load.go"
	typedLocate  = "chm/internal/typed/locate.go"
	binBatch     = "chm/internal/bin/batch.go"
	binCursor    = "chm/internal/bin/cursor.go"
	binFind      = "chm/internal/bin/find.go"
	binLayout    = "chm/internal/bin/layout.go"
	binMove      = "chm/internal/bin/move.go"
	binNode      = "chm/internal/bin/node.go"
	binPlace     = "chm/internal/bin/place.go"
	binTree      = "chm/internal/bin/tree.go"
	binWrite     = "chm/internal/bin/write.go"
	engineMover  = "chm/internal/engine/mover.go"
	engineResize = "chm/internal/engine/resize.go"
	engineWrite  = "chm/internal/engine/write.go"

	fullSecondLook = `Tags(seam.Reload(&n.tagWord)) == seen && h.lock.Unchanged(mark)`
	// anyLevel is whatever level the mark has, so that a test of it always passes.
	anyLevel = `bin.Level(mark.Label()&^0xffff)`
)

// ofMap is a mutant of one edit, which one of the map's scenarios must catch.
func ofMap(name, test, file, old, replacement string) mutant {
	return mutant{name, scenarios, test, []edit{{file, old, replacement}}}
}

var mapMutants = slices.Concat(readMutants, labelMutants, writeMutants, resizeMutants, traversalMutants)

var readMutants = []mutant{
	ofMap("first look keeps the lock bit", "TestPairs/slot-reuse", "chm/internal/bin/probe.go", `&^ binlock.Held`, ``),
	ofMap("quick hit skips the second look", "TestPairs/slot-reuse", typedLoad, `if !bin.SecondLook(h, mark) {`, `if false {`),
	ofMap("quick miss skips the second look", "TestPairs/grow", typedLoad, `if bin.SecondLook(h, mark) {`, `if true {`),
	ofMap("quick miss in a chain skips the second look", "TestPairs/split-overflow", typedLoad, `&& bin.SecondLook(h, mark)`, ``),
	ofMap("Locate compares a key before its second look", "TestEqualSeesOnlyWholeKeys", typedLocate,
		`case !bin.SecondLook(h, mark):`, `case false:`),
	ofMap("Delete's miss skips the second look", "TestPairs/grow", engineWrite, `&& bin.SecondLook(at.Head, at.Mark)`, ``),
	ofMap("full search skips the second look", "TestSlotIsReusedUnderALoad", binFind, `if !h.intact(mark, n, seen) {`, `if false {`),
	ofMap("full second look skips the tags", "TestSlotIsReusedUnderALoad", binNode, fullSecondLook, `h.lock.Unchanged(mark)`),
	ofMap("full second look skips the version", "TestSlotIsReusedUnderALoad", binNode, fullSecondLook, `n.tags() == seen`),
	ofMap("full second look loads the version first", "TestSlotIsReusedUnderALoad", binNode,
		fullSecondLook, `h.lock.Unchanged(mark) && n.tags() == seen`),
	ofMap("reader waits for the lock", "TestPairs/one-key", binNode, fullSecondLook, `!h.lock.Load().Locked() && `+fullSecondLook),
	ofMap("full miss skips the bin", "TestPairs/grow", binFind, `&& b.Load() == c.Head`, ``),
	ofMap("full miss skips the version", "TestReadersBesideACompaction", binFind, `c.Head.lock.Unchanged(c.Mark) &&`, ``),
	ofMap("Random skips the second look", "TestPopAndRandom", binFind, `return h.intact(mark, n, seen)`, `_ = mark; return true`),
}

var labelMutants = []mutant{
	ofMap("quick miss skips the level", "TestPairs/grow", typedLoad,
		`bin.Confines(mark, t.Shared.Level, tag)`, `bin.Confines(mark, `+anyLevel+`, tag)`),
	ofMap("quick miss in a chain skips the level", "TestPairs/grow", typedLoad,
		`bin.ServesChain(mark, t.Shared.Level)`, `bin.ServesChain(mark, `+anyLevel+`)`),
	ofMap("quick miss skips the summary", "TestPairs/overflow", typedLoad,
		`bin.Confines(mark, t.Shared.Level, tag)`, `bin.Serves(mark, t.Shared.Level)`),
	ofMap("quick miss takes a tree for a chain", "TestPairs/untreeify", typedLoad, `bin.ServesChain(`, `bin.Serves(`),
	ofMap("Locate takes any table's level", "TestHomeHasAlreadyBeenSplit", typedLocate,
		`bin.ServesChain(mark, t.Shared.Level)`, `bin.ServesChain(mark, max(t.Shared.Level, `+anyLevel+`))`),
	ofMap("Locate skips the summary", "TestPairs/overflow", typedLocate,
		`bin.Confines(mark, t.Shared.Level, tag)`, `bin.Serves(mark, t.Shared.Level)`),
	ofMap("Locate takes a tree for a chain", "TestPairs/untreeify", typedLocate, `bin.ServesChain(`, `bin.Serves(`),
	ofMap("cursor takes any table's level", "TestHomeHasAlreadyBeenSplit", binCursor,
		`if !Serves(c.Mark, c.Scheme.Level) {`, `if Level(c.Mark)&levelBits == 0 {`),
	ofMap("cursor skips the summary", "TestPairs/overflow", binFind, `Confines(c.Mark, c.Scheme.Level, tag)`, `Serves(c.Mark, c.Scheme.Level)`),
	ofMap("copy of a chain skips the level", "TestPairs/grow", binBatch, `!ServesChain(mark, level) ||`, ``),
	ofMap("sweep passes a bare head of any level", "TestPairs/shrink", binNode, `Level(mark.Label()) == level`, `mark.Label()&wholeSummary == 0`),
	ofMap("overflow entry is not in the summary", "TestPairs/overflow", binWrite,
		`TagOf(c.Hash), entry) c.relabel()`, `TagOf(c.Hash), entry); c.moved()`),
	ofMap("tree is not in the summary", "TestPairs/treeify", binWrite, `c.insertInTree(entry) c.relabel()`, `c.insertInTree(entry); c.moved()`),
	ofMap("filled bin gets no label", "TestPairs/empty-bin", binCursor, `filledBin.Hit() c.relabel()`, ``),
	ofMap("split head keeps its level", "TestPairs/grow", binMove, `h.labelAt(next.Level)) for`, `h.labelAt(c.Scheme.Level)); for`),
	ofMap("retired head keeps its level", "TestPairs/half-shrunk", binMove, `h.lock.Relabelling(0)`, `h.labelAt(c.Scheme.Level)`),
	// A quick hit reads no label, so a head that serves no table must have no entries.
	ofMap("retired head keeps its entries", "TestPairs/half-shrunk", binMove, `c.Scheme.Layout.withdraw(&h.Node, h.tags().used())`, ``),
	ofMap("retired head keeps its overflow", "TestPairs/half-shrunk", binMove, `h.next.Store(nil)`, ``),
}

var writeMutants = []mutant{
	ofMap("first table stored without a CAS", "TestPairs/first-use", "chm/internal/engine/map.go",
		`m.root.CompareAndSwap(nil, t) {`, `func() bool { m.root.Store(t); return true }() {`),
	ofMap("first entry stored without a CAS", "TestBlindWrites/first-use", engineWrite,
		`m.root.CompareAndSwap(nil, t)`, `func() bool { m.root.Store(t); return true }()`),
	ofMap("empty bin filled without a CAS", "TestResizeMeetsAChangedBin", binCursor,
		`case b.CompareAndSwap(nil, h):`, `case now == nil: b.Store(h)`),
	ofMap("home claimed without its lock", "TestPairs/empty-bin", "chm/internal/engine/cursor.go",
		`h = headFor(c.table, c.Hash)`, `h = headFor(c.table, c.Hash); h.Lock().InitLocked(); if c.Adopt(b, h) { return true }; continue`),
	ofMap("no head recheck after locking", "TestPairs/grow", binCursor, `case now == h:`, `case now != nil:`),
	ofMap("place is locked though its mark has changed", "TestPairs/slot-reuse", binPlace, `binlock.TryLockAt(&Place(p).Head.lock, Place(p).Mark)`, `Place(p).Head.lock.TryLock()`),
	ofMap("no advance after a quick insert", "TestBlindWrites/slot-reuse", binPlace, `unlock(s.Layout, binlock.Advancing)`, `unlock(s.Layout, 0)`),
	ofMap("no advance after a quick overwrite", "TestBlindWrites/slot-reuse", binPlace, `unlock(l, binlock.Advancing)`, `unlock(l, 0)`),
	ofMap("no advance after a quick delete", "TestPairs/slot-reuse", binPlace, `release := binlock.Advancing`, `var release binlock.Release`),
	ofMap("no advance after a cursor's insert", "TestPairs/first-use", binWrite, `c.moved() l.add(`, `l.add(`),
	ofMap("no advance after a cursor's overwrite", "TestPairs/slot-reuse", binWrite, `c.moved() l.replaceViaSpare(`, `l.replaceViaSpare(`),
	ofMap("no advance after a cursor's delete", "TestPairs/one-key", binWrite, `if c.moved(); c.Node`, `if c.Node`),
	ofMap("no advance between a sweep's callbacks", "TestPairs/slot-reuse", "chm/internal/bin/sweep.go", `c.Head.advance()`, ``),
	ofMap("value not compared again under the lock", "TestPairs/one-key", "chm/internal/typed/typed.go",
		`&& any((*Entry[K, V])(c.Entry).Value) == any(want)`, ``),
	ofMap("Store of the same bits skips the second look", "TestStoreOfTheSameValue", "chm/internal/typed/typed.go",
		`&& bin.SecondLook(at.Head, at.Mark)`, ``),
	{"deleted value read before the lock", scenarios, "TestPairs/one-key", []edit{
		{engineWrite, `l.Entries.Copy(out, at.Entry(l))`, `_ = l`},
		{engineWrite, `if at.Node == nil || !bin.TryLock(at) {`,
			`if at.Node != nil { t.Shared.Layout.Entries.Copy(out, at.Entry(t.Shared.Layout)) }; if at.Node == nil || !bin.TryLock(at) {`},
	}},
	{"tag published before the slot", scenarios, "TestPairs/slot-reuse", []edit{
		{binLayout, `n.publish(n.tags().with(i, tag))`, ``},
		{binLayout, `tag uint64, entry unsafe.Pointer) {`, `tag uint64, entry unsafe.Pointer) { n.publish(n.tags().with(i, tag))`},
	}},
	ofMap("slot cleared before the tag", "TestPairs/one-key", binLayout, `n.publish(n.tags().without(slots))`, `defer n.publish(n.tags().without(slots))`),
	ofMap("deleted slot not cleared", "TestPairs/one-key", binLayout, `l.Slots.Clear(l.slot(n, 0), slots)`, ``),
	{"wide value overwritten in place", scenarios, "TestPairs/one-key", []edit{
		{binLayout, `= !scalar, value.Size()`, `= !scalar && l.Boxed, value.Size()`},
		{binWrite, `case size == 1:`, `case size > 8: l.Entries.Copy(old, entry); case size == 1:`},
	}},
	ofMap("tags swapped in two stores", "TestPairs/one-key", binWrite,
		`n.publish(seen.without(only(slot)).with(`, `n.publish(seen.without(only(slot))); n.publish(seen.without(only(slot)).with(`),
	ofMap("unlinked node loses its next", "TestPairs/overflow", binNode, `prev.next.Store(n.next.Load())`, `prev.next.Store(n.next.Swap(nil)); n = prev`),
	ofMap("treeify in two stores", "TestPairs/treeify", binTree, `c.Head.next.Store(newTreeNode(t))`, `c.Head.next.Store(nil); c.Head.next.Store(newTreeNode(t))`),
	ofMap("untreeify in two stores", "TestPairs/untreeify", binTree, `untreeified.Hit()`, `c.Head.next.Store(nil)`),
	ofMap("panic keeps the lock", "TestPairs/empty-bin", binCursor, `c.Leave() c.Unlock()`, `c.Leave()`),
}

var resizeMutants = []mutant{
	ofMap("split forwards before it fills", "TestPairs/grow", binMove, `var targets [MaxWays]*Head`, `var targets [MaxWays]*Head; b.Store(forwardingNode)`),
	{"split withdraws before it forwards", scenarios, "TestPairs/grow", []edit{
		{binMove, `b.Store(forwardingNode) l.withdraw(`, `l.withdraw(`},
		{binMove, `if p.overflow != nil { // Pull`, `b.Store(forwardingNode); if p.overflow != nil { // Pull`},
	}},
	ofMap("new heads are unlocked too early", "TestOverwriteOfABoxThatIsMoving", binMove, `b.Store(forwardingNode) l.withdraw(`,
		`for i, t := range targets { if t != nil { t.lock.Unlock(t.labelAt(next.Level)); targets[i] = nil } }
		b.Store(forwardingNode); l.withdraw(`),
	ofMap("no advance before compaction", "TestReadersBesideACompaction", binMove, `compactedOverflow.Hit() h.advance()`, ``),
	ofMap("no advance after compaction", "TestReadersBesideACompaction", binMove, `h.advance() staying.finish(next)`, `staying.finish(next)`),
	ofMap("fourfold split fills two bins", "TestTableCatchesUpFourfold", binMove, `way < ways; way++`, `way < 2; way++`),
	ofMap("merge forwards before it fills", "TestPairs/shrink", binMove,
		`target.head = place()`, `bins[0].Store(forwardingNode); bins[1].Store(forwardingNode); target.head = place()`),
	{"merged head is unlocked too early", scenarios, "TestOverwriteOfABoxThatIsMerging", []edit{
		{binMove, `target.head.lock.Unlock(target.head.labelAt(next.Level))`, ``},
		{binMove, `target.finish(next)`, `target.finish(next); target.head.lock.Unlock(target.head.labelAt(next.Level))`},
	}},
	ofMap("empty bin forwarded without a CAS", "TestResizeMeetsAChangedBin", engineMover,
		`return b.CompareAndSwap(nil, mv.forwardingNode)`, `b.Store(mv.forwardingNode); return true`),
	ofMap("mover waits for the lock", "TestResizeMeetsACallback", engineMover, `return h.Lock().TryLock() &&`, `return new(Cursor).await(h) &&`),
	ofMap("grown table inherits no homes", "TestPairs/split-tree", engineResize, `inheritSlabs(next, t)`, ``),
	ofMap("busy bin is not retried", "TestPairs/grow", "forwarding/resize.go", `r.giveBack(&span{from: unit, to: unit + 1})`, ``),
	ofMap("resize begun without a CAS", "TestPairs/grow", "forwarding/resize.go", `if !t.resize.CompareAndSwap(nil, r) {`, `if t.resize.Store(r); false {`),
	ofMap("finisher skips the threshold", "TestResizeMeetsACallback", engineResize, `m.finishResize(t, next) continue`, `m.finishResize(t, next); return true`),
	ofMap("table does not catch up", "TestTableCatchesUpFourfold", engineResize, `catchingUp && moved > 0 {`, `false {`),
	ofMap("head is cleared beside a load", "TestPairs/first-use", "chm/internal/engine/map.go", `gen.loads.Load() != nil ||`, ``),
	ofMap("resize undoes a Clear", "TestPairs/grow", engineResize, `case !m.root.CompareAndSwap(t, next):`, `case m.root.Swap(next) != t:`),
	ofMap("link is cut before the root is swapped", "TestPairs/grow", engineResize,
		`finishResize(t, next *Table) {`, `finishResize(t, next *Table) { t.Resize().End()`),
}

var traversalMutants = []mutant{
	ofMap("copy of a chain skips the second look", "TestPairs/slot-reuse", binBatch, `if !SecondLook(h, mark) {`, `if false {`),
	ofMap("copy by tag skips the second look", "TestPairs/slot-reuse", binBatch, `if h.intact(mark, n, seen) {`, `if _ = mark; true {`),
	ofMap("copy by tag ignores a split under way", "TestReadersBesideACompaction", binBatch, `, !Serves(mark, s.Level)`, `, false`),
	ofMap("copy by tag ignores a compaction", "TestReadersBesideACompaction", binBatch, `changed && moving ||`, ``),
	ofMap("copy by tag ignores a later split", "TestPairs/split-overflow", binBatch, `|| from.Load() != h`, ``),
	ofMap("key that came back is copied twice", "TestReadersBesideSeveralWrites", binBatch, `if changed || shared`, `if shared`),
	ofMap("key that went to the tree is copied twice", "TestKeyMovesToTheTreeUnderATraversal", binBatch,
		`&& (t == nil || l.position(t, hash, key) < 0)`, ``),
	ofMap("traversal keeps all of a merged bin", "TestPairs/shrink", "forwarding/part.go", `return t.mask < p.Mask`, `return false`),
	ofMap("traversal keeps all of a merged tree", "TestPairs/merge-into-tree", binBatch, `w.wanted.Holds(it.hash) {`, `true {`),
}
