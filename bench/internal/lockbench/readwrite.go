package lockbench

import (
	"cmp"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/monitorcore"
)

var readWriteContenders = []string{"readwrite", "sync-rw", "rbmutex"}

// The read-write locks, by the names that the loops give them.
type (
	boxedReadLock interface {
		sync.Locker
		RLock()
		RUnlock()
	}
	readWriteReadLock = *monitorcore.ReadWriteLock
	rwMutexReadLock   = *sync.RWMutex
	rbMutexReadLock   = *rbReader
)

// rbReader is one goroutine's use of an RBMutex, which gives a reader a token.
type rbReader struct {
	*xsync.RBMutex
	token *xsync.RToken
	_     [128]byte
}

func (r *rbReader) RLock()   { r.token = r.RBMutex.RLock() }
func (r *rbReader) RUnlock() { r.RBMutex.RUnlock(r.token) }

// A pair is what a read-write lock guards. Its halves are equal between writes.
type pair struct {
	_    [128]byte
	a, b int
	_    [128]byte
}

// A mixer runs the timed loop on one read-write lock.
type mixer interface {
	boxedReadLock
	// mix reads and then writes so many times, and reports whether it saw half a write.
	mix(p *pair, reads, writes int) (torn bool)
}

// newMixers returns a mixer for each goroutine, all on one new lock.
func newMixers(name string, goroutines int, boxed bool) []mixer {
	ours, standard, biased := new(monitorcore.ReadWriteLock), new(sync.RWMutex), xsync.NewRBMutex()
	mixers := make([]mixer, goroutines)
	for i := range mixers {
		var lock boxedReadLock
		switch name {
		case "readwrite":
			lock, mixers[i] = ours, readWriteReadLoops{ours}
		case "sync-rw":
			lock, mixers[i] = standard, rwMutexReadLoops{standard}
		default:
			reader := &rbReader{RBMutex: biased}
			lock, mixers[i] = reader, rbMutexReadLoops{reader}
		}
		if boxed {
			mixers[i] = boxedReadLoops{lock}
		}
	}
	return mixers
}

// reading returns a workload in which each goroutine repeats so many reads and
// then so many writes.
func reading(reads, writes int) func(measure.Cell, string, measure.Options) (measure.Reading, error) {
	return func(cell measure.Cell, contender string, o measure.Options) (measure.Reading, error) {
		repeats := 2000 / (reads + writes)
		mixers, guarded := newMixers(contender, cell.Goroutines, o.Interface), new(pair)
		var written atomic.Int64
		runtime.GC()
		result, err := measure.Throughput(cell.Goroutines, o.Span, func(worker int) (int, error) {
			for range repeats {
				if mixers[worker].mix(guarded, reads, writes) {
					return 0, errors.New("wrong result: a reader saw half a write")
				}
			}
			written.Add(int64(repeats * writes))
			return repeats * (reads + writes), nil
		})
		return result, cmp.Or(err, measure.Expect("the guarded count", int64(guarded.a), written.Load()))
	}
}
