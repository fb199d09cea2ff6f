package lockbench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"github.com/moby/locker"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/chm"
)

var keyedContenders = []string{"keylocks", "moby"}

// A keyedLock is a lock for each key. Both contenders are called through it.
type keyedLock interface {
	Lock(key string)
	Unlock(key string)
}

type mobyLock struct{ locker.Locker }

func (l *mobyLock) Unlock(key string) { _ = l.Locker.Unlock(key) } // it fails only for a key that is not locked

// keyed has the goroutines lock keys at random, out of eight, and count under each.
func keyed(cell measure.Cell, contender string, o measure.Options) (measure.Reading, error) {
	const batch, keyCount = 500, 8
	var lock keyedLock = new(chm.Locks[string])
	if contender == "moby" {
		lock = new(mobyLock)
	}
	keys := make([]struct {
		name  string
		count int64
		_     [128]byte
	}, keyCount)
	for i := range keys {
		keys[i].name = fmt.Sprintf("account-%04d", i)
	}
	var locked atomic.Int64
	runtime.GC()
	result, err := measure.Throughput(cell.Goroutines, o.Span, func(int) (int, error) {
		random := rand.NewPCG(rand.Uint64(), 0)
		for range batch {
			key := &keys[random.Uint64()%keyCount]
			lock.Lock(key.name)
			key.count++
			lock.Unlock(key.name)
		}
		locked.Add(batch)
		return batch, nil
	})
	var counted int64
	for i := range keys {
		counted += keys[i].count
	}
	return result, cmp.Or(err, measure.Expect("the guarded counts", counted, locked.Load()))
}
