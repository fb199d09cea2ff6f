package soak

import (
	"context"
	"errors"
	"reflect"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/stress/internal/plainmap"
)

func (t *tides[K, V]) storeByCallback(w *worker, i int, old era, key K, value V) (operation string) {
	result := value
	switch choice := w.IntN(4); {
	case choice == 0:
		operation = "Merge"
		result = t.chm.Merge(key, value, func(current, value V) V {
			t.expect(w, operation, i, old, old, current, true)
			return value
		})
	case choice == 1 && !old.present():
		operation = "LoadOrCompute"
		var loaded bool
		result, loaded = t.chm.LoadOrCompute(key, func() V { return value })
		t.expect(w, operation, i, old, old, result, loaded)
	case choice == 2:
		operation = "Insert"
		t.chm.Insert(func(yield func(K, V) bool) { yield(key, value) })
	default:
		operation = "Compute"
		result, _ = t.chm.Compute(key, func(current V, loaded bool) (V, chm.Op) {
			t.expect(w, operation, i, old, old, current, loaded)
			return value, chm.Update
		})
	}
	t.expect(w, operation, i, old.stored(), old.stored(), result, true)
	return operation
}

func (t *tides[K, V]) removeByCallback(w *worker, i int, old era, key K) (operation string) {
	result, present := t.chm.Compute(key, func(current V, loaded bool) (V, chm.Op) {
		t.expect(w, "Compute", i, old, old, current, loaded)
		return current, chm.Remove
	})
	t.expect(w, "Compute", i, old.removed(), old.removed(), result, present)
	return "Compute"
}

// useChm now and then calls one of the methods that only chm has.
func (t *tides[K, V]) useChm(w *worker) {
	keys := len(t.ledgers)
	switch {
	case w.oneIn(32):
		t.loadMany(w)
	case w.oneIn(16):
		t.random(w)
	case w.oneIn(128):
		w.mustPanic("Compute that panics", func() {
			t.chm.Compute(t.key(w.IntN(keys)), func(V, bool) (V, chm.Op) { panic(errPlanned) })
		})
	case w.oneIn(keys):
		if n := t.chm.Len(); n < 0 || t.chm.Stats().Len < 0 {
			w.failf("Len is negative")
		}
		bulk := []func(*worker){t.deleteFunc, t.updateAll, t.clone, t.inParallel}
		bulk[w.IntN(len(bulk))](w)
	}
}

func (t *tides[K, V]) loadMany(w *worker) {
	n := 1 + w.IntN(40)
	indexes, from := make([]int, n), make([]era, n)
	keys, values, found := make([]K, n), make([]V, n), make([]bool, n)
	for j := range n {
		i := w.IntN(len(t.ledgers))
		indexes[j], from[j], keys[j] = i, t.done(i), t.key(i)
	}
	unaccounted := t.chm.LoadMany(keys, values, found)
	for j, i := range indexes {
		t.expectSince(w, "LoadMany", i, from[j], values[j], found[j])
		if found[j] {
			unaccounted--
		}
	}
	if unaccounted != 0 {
		w.failf("LoadMany's count is off by %d", unaccounted)
	}
	w.did("LoadMany")
}

// random cannot know which key it will get, so it notes the era of just one
// beforehand. That one must not have stayed present if it gets none.
func (t *tides[K, V]) random(w *worker) {
	witness := w.IntN(len(t.ledgers))
	from := t.done(witness)
	key, value, found := t.chm.Random()
	if !found {
		t.expectSince(w, "Random", witness, from, value, false)
	} else if i, ok := t.index(w, "Random", key, len(t.ledgers)); ok {
		if i != witness {
			from = 0
		}
		t.expectSince(w, "Random", i, from, value, true)
	}
	w.did("Random")
}

// rewrite checks a bulk write like a scan. The write calls claim for each
// entry; claim picks some of the worker's own keys and begins their next era.
func (t *tides[K, V]) rewrite(w *worker, operation string, next func(era) era, write func(claim func(K, V) (i int, claimed bool))) {
	var claimed []int
	t.scan(w, operation, func(visit func(K, V) bool) {
		write(func(key K, value V) (int, bool) {
			visit(key, value)
			i, ok := t.index(w, operation, key, len(t.ledgers))
			if !ok || i%t.owners != w.id || w.oneIn(2) {
				return i, false
			}
			t.ledgers[i].begun.Store(uint64(next(t.done(i))))
			claimed = append(claimed, i)
			return i, true
		})
	})
	for _, i := range claimed {
		t.ledgers[i].done.Store(t.ledgers[i].begun.Load())
		t.load(w, i)
	}
}

func (t *tides[K, V]) deleteFunc(w *worker) {
	t.rewrite(w, "DeleteFunc", era.removed, func(claim func(K, V) (int, bool)) {
		want := 0
		got := t.chm.DeleteFunc(func(key K, value V) bool {
			_, claimed := claim(key, value)
			if claimed {
				want++
			}
			return claimed
		})
		if got != want {
			w.failf("DeleteFunc returned %d after removing %d", got, want)
		}
	})
}

// updateAll writes other goroutines' values back unchanged, which undoes their
// writes unless it is atomic for each key.
func (t *tides[K, V]) updateAll(w *worker) {
	t.rewrite(w, "UpdateAll", era.stored, func(claim func(K, V) (int, bool)) {
		t.chm.UpdateAll(func(key K, value V) V {
			if i, claimed := claim(key, value); claimed {
				return t.value(i, t.done(i).stored().version())
			}
			return value
		})
	})
}

func (t *tides[K, V]) clone(w *worker) {
	t.scan(w, "Clone", func(visit func(K, V) bool) {
		// The result is a Map or a HashedMap, and a K that need not be comparable cannot name the first.
		clone := reflect.ValueOf(t.Map).MethodByName("Clone").Call(nil)[0].Interface()
		clone.(plainmap.Map[K, V]).Range(visit)
	})
}

func (t *tides[K, V]) inParallel(w *worker) {
	ctx, workers := context.Background(), w.IntN(5)
	var err error
	switch w.IntN(4) {
	case 0:
		t.scan(w, "ForEach", func(visit func(K, V) bool) {
			err = chm.ForEach(ctx, t.chm, workers, func(key K, value V) error {
				visit(key, value)
				return nil
			})
		})
	case 1:
		t.scan(w, "Reduce", func(visit func(K, V) bool) {
			// Only what survives the combining is visited.
			var visits []func()
			visits, err = chm.Reduce(ctx, t.chm, workers, nil,
				func(key K, value V) []func() { return []func(){func() { visit(key, value) }} },
				func(a, b []func()) []func() { return append(a, b...) })
			for _, visit := range visits {
				visit()
			}
		})
	case 2:
		i := w.IntN(len(t.ledgers))
		from := t.done(i)
		value, found, searchErr := chm.Search(ctx, t.chm, workers, func(key K, value V) (V, bool) { return value, t.isKey(key, i) })
		t.expectSince(w, "Search", i, from, value, found)
		err = searchErr
		w.did("Search")
	default:
		ctx, cancel := w.impatient()
		defer cancel()
		err = chm.ForEach(ctx, t.chm, workers, func(K, V) error { return errPlanned })
		if errors.Is(err, errPlanned) || errors.Is(err, context.DeadlineExceeded) {
			err = nil
		}
		w.did("ForEach that stops early")
	}
	if err != nil {
		w.failf("parallel bulk work failed: %v", err)
	}
}
