//go:build chm_sched

package scenarios

import (
	"context"
	"errors"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/seam"
)

var errOnPurpose = errors.New("on purpose")

const callbackRuns = "a callback runs"

// flagValue is one that fresh never gives.
const flagValue = 999

func (w *world[K, V]) perform(ops []op) {
	for _, o := range ops {
		switch o.kind {
		case kindCancel:
			w.context().cancel()
		case kindStall:
			sched.Await("stall", func() bool { return w.running == 1 })
		case kindStats:
			if stats, n := w.m.Stats(), w.m.Len(); stats.Len < 0 || n < 0 {
				sched.Failf("Len is %d, and Stats are %+v", n, stats)
			}
		case kindClear:
			w.detaching = true
			w.history = append(w.history, event{span: sched.Time(w.m.Clear), operation: "Clear", key: everyKey, saw: anything, followsLoad: true})
		case kindPop, kindRandom:
			w.performTake(o)
		case kindRange, kindClone, kindLoadMany, kindUpdateAll, kindDeleteFunc, kindDeleteAll:
			w.performBulk(o)
		default:
			w.mention(o.key)
			e := event{operation: string(o.kind), key: o.key, left: unchanged}
			e.followsLoad = o.kind != kindLoad && o.kind != kindCompareAndSwap && o.kind != kindCompareAndDelete
			span := sched.Time(func() { w.performOnKey(o, &e) })
			e.span = span
			w.history = append(w.history, e)
		}
	}
}

// performOnKey fills in what the operation saw and left.
func (w *world[K, V]) performOnKey(o op, e *event) {
	m, fresh := w.m, w.fresh()
	if o.kind == kindFlag {
		fresh = flagValue
	}
	v := encode[V](fresh)
	compared := func(equal bool, left int16) {
		if e.sawOther = !equal; equal {
			e.left = left
		}
	}
	switch o.kind {
	case kindLoad:
		e.saw = decode(m.Load(keyOf[K](o.key)))
	case kindStore:
		e.saw, e.left = decode(m.Swap(keyOf[K](o.key), v)), fresh
	case kindInvalidate:
		w.detaching = true
		m.Delete(keyOf[K](o.key))
		e.saw, e.left = anything, absent
	case kindInsert, kindFlag:
		w.detaching = true
		m.Insert(func(yield func(K, V) bool) { yield(keyOf[K](o.key), v) })
		e.saw, e.left = anything, fresh
	case kindLoadOrStore:
		actual, loaded := m.LoadOrStore(keyOf[K](o.key), v)
		e.loadedOrStored(decode(actual, true), loaded, fresh)
	case kindDelete:
		e.saw, e.left = decode(m.LoadAndDelete(keyOf[K](o.key))), absent
	case kindCompareAndSwap:
		e.saw = max(w.start[o.key], 1)
		compared(m.CompareAndSwap(keyOf[K](o.key), encode[V](e.saw), v), fresh)
	case kindCompareAndDelete:
		e.saw = max(w.start[o.key], 1)
		compared(m.CompareAndDelete(keyOf[K](o.key), encode[V](e.saw)), absent)
	case kindMerge:
		e.left = decode(m.Merge(keyOf[K](o.key), v, func(old, v V) V {
			sched.RequireDrained(callbackRuns)
			e.saw = decode(old, true)
			return v
		}), true)
	case kindToggle, kindComputePanics:
		w.compute(o, e, v)
	default:
		w.loadOrCompute(o, e, fresh)
	}
}

func (e *event) loadedOrStored(actual int16, loaded bool, offered int16) {
	switch {
	case loaded:
		e.saw = actual
	case actual == offered:
		e.left = actual
	default:
		sched.Failf("%s stored %d and returned %d", e.operation, offered, actual)
	}
}

func (w *world[K, V]) compute(o op, e *event, v V) {
	defer recoverOnPurpose()
	calls := 0
	e.left = decode(w.m.Compute(keyOf[K](o.key), func(old V, loaded bool) (V, chm.Op) {
		sched.RequireDrained(callbackRuns)
		if calls++; calls > 1 {
			sched.Failf("Compute called back twice")
		}
		e.saw = decode(old, loaded)
		w.perform(o.inside)
		if o.kind == kindComputePanics {
			panic(errOnPurpose)
		}
		if loaded {
			return v, chm.Remove
		}
		return v, chm.Update
	}))
}

func recoverOnPurpose() {
	if p := recover(); p != nil && p != any(errOnPurpose) {
		panic(p)
	}
}

// performTake records the entry that was chosen or, if none was, a miss of each key.
func (w *world[K, V]) performTake(o op) {
	e, take := event{operation: string(o.kind), left: unchanged}, w.m.Random
	if o.kind == kindPop {
		take = w.m.Pop
	}
	e.span = sched.Time(func() {
		key, v, ok := take()
		e.key, e.saw = numberOf(key), decode(v, ok)
	})
	keys := w.keys
	if e.saw != absent {
		if keys = []int{e.key}; o.kind == kindPop {
			e.left = absent
		}
	}
	for _, e.key = range keys {
		w.history = append(w.history, e)
	}
}

// performBulk records an event for each key, a miss for those not visited.
func (w *world[K, V]) performBulk(o op) {
	var saw, left contents
	var keys []int
	visit := func(k K, v V) (key int) {
		sched.RequireDrained(callbackRuns)
		if saw == (contents{}) {
			w.perform(o.inside)
		}
		saw.add(numberOf(k), decode(v, true))
		return numberOf(k)
	}
	span := sched.Time(func() {
		switch o.kind {
		case kindRange:
			for key, v := range w.m.All() {
				visit(key, v)
			}
		case kindClone:
			saw = collect(w.m.Clone().All())
		case kindLoadMany:
			keys = w.asked
			values, found := make([]V, len(keys)), make([]bool, len(keys))
			asked := make([]K, len(keys))
			for i, key := range keys {
				asked[i] = keyOf[K](key)
			}
			w.m.LoadMany(asked, values, found)
			for i, key := range keys {
				saw[key] = decode(values[i], found[i])
			}
		case kindUpdateAll:
			w.m.UpdateAll(func(k K, v V) V {
				key := visit(k, v)
				left[key] = w.fresh()
				return encode[V](left[key])
			})
		default:
			w.m.DeleteFunc(func(k K, v V) bool {
				key := visit(k, v)
				if o.key != noKey && key != o.key {
					left[key] = saw[key]
				}
				return left[key] == absent
			})
		}
	})
	if o.kind != kindLoadMany {
		keys = w.keys
	}
	writes := o.kind == kindUpdateAll || o.kind == kindDeleteFunc || o.kind == kindDeleteAll
	for _, key := range keys {
		e := event{span: span, operation: string(o.kind), key: key, saw: saw[key], left: unchanged, followsLoad: writes}
		if writes && left[key] != saw[key] {
			e.left = left[key]
		}
		w.history = append(w.history, e)
		saw[key] = absent
	}
	if saw != (contents{}) {
		sched.Failf("%s visited %v, which nobody stored", o.kind, saw)
	}
}

// steppedContext makes a look at a context, and its end, steps like any other.
type steppedContext struct {
	context.Context
	end   context.CancelFunc
	ended seam.Bool
}

func (w *world[K, V]) context() *steppedContext {
	if w.ctx == nil {
		ctx, end := context.WithCancel(context.Background())
		w.ctx = &steppedContext{Context: ctx, end: end}
	}
	return w.ctx
}

func (c *steppedContext) Err() error {
	c.ended.Load()
	return c.Context.Err()
}

func (c *steppedContext) cancel() {
	c.ended.Store(true)
	c.end()
}
