package soak

import (
	"runtime"
	"sync/atomic"

	"github.com/concurrent/concurrent/chm"
)

const hotKeyWrites = 8000

// runHotKeys has every goroutine write the same few keys. Versions are random
// amounts here. What went in, less what came out, must be what is left: any
// write that is lost, or any value that is taken twice, upsets the balance.
func runHotKeys[K, V any](r *round, s *subject[K, V]) {
	keys := 1 + r.IntN(4)
	var balance atomic.Int64
	r.parallel("hot keys", r.config.Goroutines, func(w *worker) {
		var change int64
		for n := w.id; n < hotKeyWrites && w.ok(); n += r.config.Goroutines {
			operation, in, out := s.trade(w, w.IntN(keys))
			change += int64(in - out)
			w.did(operation)
		}
		balance.Add(change)
	})
	r.alone("after hot keys", func(w *worker) {
		for i := range keys {
			value, loaded := s.LoadAndDelete(s.key(i))
			balance.Add(-int64(s.version(w, "LoadAndDelete", i, value, loaded)))
		}
		if balance.Load() != 0 {
			w.failf("a write was lost or a value was taken twice: the balance is off by %d", balance.Load())
		}
		s.audit(w, 0)
	})
}

// trade makes one write, and returns the amounts that it put in and took out.
func (s *subject[K, V]) trade(w *worker, i int) (operation string, in, out int) {
	in = 1 + w.IntN(1<<30)
	key, value := s.key(i), s.value(i, in)
	switch choice := w.IntN(7); {
	case choice == 0:
		actual, loaded := s.LoadOrStore(key, value)
		if s.version(w, "LoadOrStore", i, actual, true); loaded {
			in = 0
		}
		return "LoadOrStore", in, 0
	case choice == 1:
		old, loaded := s.LoadAndDelete(key)
		return "LoadAndDelete", 0, s.version(w, "LoadAndDelete", i, old, loaded)
	case choice == 2:
		if old, ok := s.Load(key); s.CompareAndSwap(key, old, value) {
			return "CompareAndSwap", in, s.version(w, "Load", i, old, ok)
		}
		return "CompareAndSwap", 0, 0
	case choice == 3:
		if old, ok := s.Load(key); s.CompareAndDelete(key, old) {
			out = s.version(w, "Load", i, old, ok)
		}
		return "CompareAndDelete", 0, out
	case choice == 4 && s.chm != nil:
		s.chm.Compute(key, func(old V, loaded bool) (V, chm.Op) {
			if w.oneIn(16) {
				runtime.Gosched() // with the bin locked, so that others park
			}
			out = s.version(w, "Compute", i, old, loaded)
			return value, chm.Update
		})
		return "Compute", in, out
	case choice == 5 && s.chm != nil:
		actual, loaded := s.chm.LoadOrCompute(key, func() V { return value })
		if s.version(w, "LoadOrCompute", i, actual, true); loaded {
			in = 0
		}
		return "LoadOrCompute", in, 0
	default:
		old, loaded := s.Swap(key, value)
		return "Swap", in, s.version(w, "Swap", i, old, loaded)
	}
}
