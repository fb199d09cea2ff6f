package soak

import (
	"fmt"
	"sync/atomic"
)

// An era is one key's state after a write: a version that every write
// advances, a count of removals, and whether the key is present.
type era uint64

func (e era) present() bool { return e&1 == 1 }
func (e era) removals() int { return int(uint32(e) >> 1) }
func (e era) version() int  { return int(e >> 32) }
func (e era) stored() era   { return (e + 1<<32) | 1 }
func (e era) removed() era  { return (e + 1<<32 + 2) &^ 1 }

func (e era) String() string {
	if !e.present() {
		return fmt.Sprintf("absent at version %d", e.version())
	}
	return fmt.Sprintf("version %d", e.version())
}

// A ledger brackets a key's writes. Its one writer sets begun before each and
// done after it, so a call that reads done first and begun last knows every
// state that the key can have been in.
type ledger struct{ begun, done atomic.Uint64 }

// tides fills and empties a map. Each key has one goroutine that writes it,
// and all read it.
type tides[K, V any] struct {
	*subject[K, V]
	ledgers []ledger
	owners  int
}

// tideWrites is about how many writes a round makes on a small map.
const tideWrites = 6000

func runTides[K, V any](r *round, s *subject[K, V], keys int) {
	t := &tides[K, V]{s, make([]ledger, keys), r.config.Goroutines}
	audit := func(w *worker) {
		present := 0
		for i := range keys {
			t.load(w, i)
			if t.done(i).present() {
				present++
			}
		}
		t.audit(w, present)
	}
	r.parallel("filling", t.owners, func(w *worker) {
		for range tideWrites / 3 / keys {
			t.sweep(w, 100)
			t.sweep(w, 60)
			t.sweep(w, 0)
		}
		t.sweep(w, 100)
		t.sweep(w, 80)
	})
	r.alone("after filling", audit)
	r.parallel("emptying", t.owners, func(w *worker) { t.sweep(w, 0) })
	r.alone("after emptying", audit)
}

// sweep stores a percentage of the worker's keys and removes the rest, and
// reads everyone's meanwhile.
func (t *tides[K, V]) sweep(w *worker, percent int) {
	keys := len(t.ledgers)
	for i := w.id; i < keys && w.ok(); i += t.owners {
		if w.IntN(100) < percent {
			t.store(w, i)
		} else {
			t.remove(w, i)
		}
		// Neighbours are what the other goroutines are writing about now.
		t.load(w, (i+w.IntN(t.owners))%keys)
		t.load(w, w.IntN(keys))
		if w.oneIn(keys) {
			t.scan(w, "Range", t.Range)
		}
		if t.chm != nil {
			t.useChm(w)
		}
	}
}

func (t *tides[K, V]) done(i int) era { return era(t.ledgers[i].done.Load()) }

// write brackets a write that takes key i to the next era.
func (t *tides[K, V]) write(i int, next era, f func()) {
	t.ledgers[i].begun.Store(uint64(next))
	f()
	t.ledgers[i].done.Store(uint64(next))
}

// expect checks a result that was obtained while key i went from one era to another.
func (t *tides[K, V]) expect(w *worker, operation string, i int, from, to era, value V, present bool) {
	version := t.version(w, operation, i, value, present)
	switch {
	case !present && from.present() && from.removals() == to.removals():
		w.failf("%s missed key %d, which went from %v to %v and was not removed", operation, t.base+i, from, to)
	case present && (version < from.version() || version > to.version() || version == from.version() && !from.present()):
		w.failf("%s gave version %d of key %d, which went from %v to %v", operation, version, t.base+i, from, to)
	}
}

// expectSince checks a result that has just been obtained.
func (t *tides[K, V]) expectSince(w *worker, operation string, i int, from era, value V, present bool) {
	t.expect(w, operation, i, from, era(t.ledgers[i].begun.Load()), value, present)
}

func (t *tides[K, V]) load(w *worker, i int) (V, bool) {
	from := t.done(i)
	value, ok := t.Load(t.key(i))
	t.expectSince(w, "Load", i, from, value, ok)
	w.did("Load")
	return value, ok
}

func (t *tides[K, V]) store(w *worker, i int) {
	old := t.done(i)
	key, value := t.key(i), t.value(i, old.stored().version())
	operation := "Store"
	t.write(i, old.stored(), func() {
		switch choice := w.IntN(4); {
		case choice == 0:
			operation = "Swap"
			previous, loaded := t.Swap(key, value)
			t.expect(w, operation, i, old, old, previous, loaded)
		case choice == 1 && !old.present():
			operation = "LoadOrStore"
			actual, loaded := t.LoadOrStore(key, value)
			t.expect(w, operation, i, old, old, actual, loaded)
		case choice == 1:
			operation = "CompareAndSwap"
			if current, _ := t.load(w, i); !t.CompareAndSwap(key, current, value) {
				w.failf("CompareAndSwap failed on key %d, which nobody else writes", t.base+i)
			}
		case choice == 2 && t.chm != nil:
			operation = t.storeByCallback(w, i, old, key, value)
		default:
			t.Store(key, value)
		}
	})
	w.did(operation)
}

func (t *tides[K, V]) remove(w *worker, i int) {
	old, key := t.done(i), t.key(i)
	operation := "Delete"
	t.write(i, old.removed(), func() {
		switch choice := w.IntN(4); {
		case choice == 0:
			operation = "LoadAndDelete"
			previous, loaded := t.LoadAndDelete(key)
			t.expect(w, operation, i, old, old, previous, loaded)
		case choice == 1:
			operation = "CompareAndDelete"
			if current, _ := t.load(w, i); t.CompareAndDelete(key, current) != old.present() {
				w.failf("CompareAndDelete returned %t for key %d, which was %v", !old.present(), t.base+i, old)
			}
		case choice == 2 && t.chm != nil:
			operation = t.removeByCallback(w, i, old, key)
		default:
			t.Delete(key)
		}
	})
	w.did(operation)
}

// scan checks a walk over the whole map, which may visit from several goroutines.
func (t *tides[K, V]) scan(w *worker, operation string, walk func(visit func(K, V) bool)) {
	from := make([]era, len(t.ledgers))
	for i := range from {
		from[i] = t.done(i)
	}
	visited := make([]atomic.Bool, len(from))
	walk(func(key K, value V) bool {
		if i, ok := t.index(w, operation, key, len(from)); ok {
			if visited[i].Swap(true) {
				w.failf("%s visited key %d twice", operation, t.base+i)
			}
			t.expectSince(w, operation, i, from[i], value, true)
		}
		return w.ok()
	})
	var none V
	for i := range from {
		if !visited[i].Load() {
			t.expectSince(w, operation, i, from[i], none, false)
		}
	}
	w.did(operation)
}
