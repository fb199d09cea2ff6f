package soak

import (
	"context"
	"strconv"
	"sync/atomic"

	"github.com/concurrent/concurrent/chm"
)

// runKeyLocks counts under the locks of a few keys, or of many. Each key is
// built anew for each call, so the lock's own copy is all that keeps it alive.
func runKeyLocks(r *round) {
	var (
		locks   chm.Locks[string]
		counts  = make([]int64, r.scale(1, 100))
		entries atomic.Int64
	)
	keyOf := func(i int) string { return "key " + strconv.Itoa(i) }
	r.parallel("locking keys", r.config.Goroutines, func(w *worker) {
		for n := w.id; n < exclusionEntries && w.ok(); n += r.config.Goroutines {
			i := w.IntN(len(counts))
			if !takeSomehow(w, "Lock of a key",
				func() { locks.Lock(keyOf(i)) },
				func() bool { return locks.TryLock(keyOf(i)) },
				func(ctx context.Context) error { return locks.LockContext(ctx, keyOf(i)) }) {
				continue
			}
			seen := counts[i]
			dawdle(w)
			counts[i] = seen + 1
			locks.Unlock(keyOf(i))
			entries.Add(1)
		}
	})
	r.alone("after locking keys", func(w *worker) {
		for i, count := range counts {
			if entries.Add(-count); !locks.TryLock(keyOf(i)) {
				w.failf("TryLock failed on a key at rest")
			}
		}
		if lost := entries.Load(); lost != 0 {
			w.failf("%d increments under the locks were lost", lost)
		}
	})
}
