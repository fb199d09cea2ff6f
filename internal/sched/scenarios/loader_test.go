//go:build chm_sched

package scenarios

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/concurrent/concurrent/internal/sched"
)

func (w *world[K, V]) loadOrCompute(o op, e *event, fresh int16) {
	defer recoverOnPurpose()
	// The loader may outlive this call, and so has an event of its own.
	load := &event{operation: e.operation + "'s loader", key: o.key, left: unchanged}
	run := func(ctx context.Context) (V, error) {
		sched.RequireDrained(callbackRuns)
		var rival bool
		load.claim = new(sched.Time(func() { rival = w.loading[o.key].Swap(true) }))
		if rival && !w.detaching {
			sched.Failf("two loaders run at once for key %#02x", o.key)
		}
		defer w.loading[o.key].Store(false)
		w.perform(o.inside)
		switch o.kind {
		case kindLoaderPanics:
			e.claim = load.claim
			panic(errOnPurpose)
		case kindLoaderFails:
			return encode[V](fresh), errOnPurpose
		case kindLoaderHangs:
			sched.Await("hang", func() bool { return ctx.Err() != nil })
			return encode[V](fresh), errHungUp
		}
		load.left = fresh
		return encode[V](fresh), nil
	}
	var (
		actual V
		loaded bool
		err    error
	)
	switch o.kind {
	case kindLoaderFails:
		actual, loaded, err = w.m.LoadOrComputeContext(context.Background(), keyOf[K](o.key), run)
	case kindLoaderContext, kindLoaderHangs:
		actual, loaded, err = w.m.LoadOrComputeContext(w.context(), keyOf[K](o.key), run)
	default:
		actual, loaded = w.m.LoadOrCompute(keyOf[K](o.key), func() V { v, _ := run(context.Background()); return v })
	}
	if errors.Is(err, context.Canceled) {
		e.saw, e.followsLoad = anything, false
		w.orphans = append(w.orphans, load)
		return
	}
	switch e.claim = load.claim; {
	case errors.Is(err, errHungUp):
		sched.Failf("%s got the error of a cancelled load", o.kind)
	case err != nil:
		decode(actual, loaded)
	case (e.claim != nil) == loaded:
		sched.Failf("%s: loaded is %v, and so is whether the loader ran", o.kind, loaded)
	default:
		e.loadedOrStored(decode(actual, true), loaded, fresh)
	}
}

var errHungUp = errors.New("hung until cancelled")

// adoptOrphans adds to the history the loads that went on without their first
// callers. Each must store its value, unless a write detached it.
func (w *world[K, V]) adoptOrphans() {
	for _, load := range w.orphans {
		if load.claim != nil {
			load.span = sched.Span{Last: math.MaxInt - 1}
			w.history = append(w.history, *load)
		}
	}
}

// checkNoLoadIsLeft would block on a load or a turn that was left behind.
func (w *world[K, V]) checkNoLoadIsLeft(end *contents) {
	for _, e := range w.history {
		if e.claim != nil && end[e.key] == absent {
			_, _, _ = w.m.LoadOrComputeContext(context.Background(), keyOf[K](e.key), func(context.Context) (v V, _ error) { return v, errOnPurpose })
		}
	}
}

func TestLoadersOfOneKey(t *testing.T) {
	const k = 0x10
	exhaustCasts(t,
		in(oneKey, 4, writer(loader(k)), writer(loader(k))),
		in(oneKey, 4, writer(loader(k)), writer(store(k))),
		in(oneKey, 4, writer(loader(k)), writer(del(k))),
		in(oneKey, 3, writer(loader(k)), writer(kindCompareAndSwap.of(k), toggle(k))),
		in(oneKey, 3, writer(failing(k)), writer(del(k), kindLoadOrStore.of(k))),
		in(oneKey, 3, writer(failing(k)), writer(failing(k))),
		in(oneKey, 2, writer(kindLoaderPanics.of(k)), writer(loader(k)), writer(loader(k))),
		in(oneKey, 2, writer(failing(k)), writer(loader(k)), writer(del(k))),
		in(oneKey, 2, writer(loader(k)), writer(del(k)), writer(loader(k))),
		in(overflow, 3, writer(loader(0x40)), writer(del(0x40))),
	)
}

func TestLoadsAreDetached(t *testing.T) {
	const k = 0x10
	exhaustCasts(t,
		in(oneKey, 4, writer(loader(k)), writer(invalidate(k))),
		in(oneKey, 4, writer(loader(k)), writer(kindInsert.of(k))),
		in(oneKey, 3, writer(loader(k)), writer(clearAll, loader(k))),
		in(oneKey, 3, writer(loader(k)), writer(invalidate(k), loader(k))),
		in(oneKey, 3, writer(loader(k, invalidate(k))), writer(store(k))),
		in(oneKey, 3, writer(loader(k, clearAll)), writer(store(k))),
		in(oneKey, 3, writer(loader(k, clearAll)), writer(loader(k))),
		in(oneKey, 3, writer(loader(k, clearAll)), writer(kindLoadOrStore.of(k))),
		in(oneKey, 2, writer(failing(k)), writer(loader(k)), writer(invalidate(k))),
		in(oneKey, 2, writer(loader(k)), writer(invalidate(k)), writer(del(k))),
		// None of these waits for the loader, which waits for them.
		in(oneKey, 3, writer(loader(k, stall)), writer(invalidate(k), kindInsert.of(k), clearAll)),
		in(oneKey, 3, writer(loader(k, invalidate(k), stall)), writer(store(k))),
		in(oneKey, 3, writer(loader(k, clearAll, stall)), writer(store(k))),
	)
}

func TestCallersLeave(t *testing.T) {
	const k = 0x10
	exhaustCasts(t,
		in(oneKey, 3, writer(impatient(k)), writer(cancel)),
		in(oneKey, 2, writer(loader(k)), writer(impatient(k)), writer(cancel)),
		in(oneKey, 2, writer(kindLoaderPanics.of(k, cancel)), writer(impatient(k))),
		in(oneKey, 2, writer(kindLoaderHangs.of(k)), writer(cancel)),
		in(oneKey, 1, writer(impatient(k)), writer(impatient(k)), writer(store(k)), writer(cancel)),
		in(oneKey, 2, writer(toggle(0x00, cancel, stall)), writer(impatient(k))),
	)
}

func TestSweepsSeeRunningLoads(t *testing.T) {
	exhaustCasts(t,
		in(oneKey, 3, writer(loader(0x10)), writer(deleteAll)),
		in(oneKey, 3, writer(loader(0x01)), writer(updateAll)),
		in(oneKey, 2, writer(failing(0x01), loader(0x01)), writer(updateAll)),
		in(oneKey, 2, writer(loader(0x01, kindInsert.of(0x01))), writer(updateAll)),
		in(oneKey, 2, writer(loader(0x01, clearAll, stall)), writer(updateAll)),
	)
}

// Each of the loaders' rules, while the table doubles and while it is cleared.
func TestLoadsBesideAResizeAndAClear(t *testing.T) {
	const k = 0x11
	for _, other := range []actor{writer(store(0x02)), writer(clearAll)} {
		exhaustCasts(t,
			in(grow, 2, writer(loader(k)), writer(invalidate(k)), other),
			in(grow, 2, writer(loader(k)), writer(store(k)), other),
			in(grow, 2, writer(loader(k)), writer(loader(k)), other),
			in(grow, 1, writer(failing(k)), writer(failing(k)), other),
			in(grow, 1, writer(failing(k)), writer(loader(k)), writer(store(k)), other),
			in(grow, 1, writer(impatient(k, cancel)), writer(loader(k)), other),
			in(grow, 1, writer(loader(k)), writer(deleteAll), other),
		)
	}
}

// A loader that stalls holds up no change to its bin, and a writer of its key
// still waits for it after any of them.
func TestLoadsSurviveChangesToTheirBin(t *testing.T) {
	for _, change := range []struct {
		situation *situation
		key       int
		ops       []op
	}{
		{grow, 0x10, each(store, 0x02)},
		{grow, 0x11, each(store, 0x02)},
		{grow, 0x13, each(store, 0x02, 0x03, 0x04, 0x05)},
		{grow, 0x11, []op{clearAll, store(0x01)}},
		{splitOverflow, 0x21, each(store, 0x00)},
		{splitTree, 0x43, each(store, 0x00)},
		{shrink, 0x17, each(store, 0x00)},
		{emptying, 0x02, each(del, 0x01)},
		{treeify, 0x60, each(store, 0x50)},
		{untreeify, 0x60, each(del, 0x00)},
	} {
		exhaustCasts(t,
			in(change.situation, 2, writer(loader(change.key, stall)), writer(change.ops...)),
			in(change.situation, 2, writer(loader(change.key, change.ops...)), writer(del(change.key))),
			in(change.situation, 1, writer(loader(change.key)), writer(change.ops...), writer(store(change.key))),
		)
	}
}

func TestTableOfLoadsGrowsAndSpreads(t *testing.T) {
	nested := loader(0x10)
	for key := 0x11; key <= 0x19; key++ {
		nested = loader(key, nested)
	}
	exhaustCasts(t,
		in(grow, 1, writer(nested), writer(invalidate(0x12))),
		in(oneKey, 2, writer(loader(0x10)), writer(loader(0x11), invalidate(0x10))),
		in(oneKey, 2, writer(loader(0x10, invalidate(0x10)), loader(0x10, invalidate(0x10))), writer(invalidate(0x11))),
	)
}
