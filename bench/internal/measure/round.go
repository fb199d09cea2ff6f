package measure

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// A round decides when timed work is over. Garbage would be free in a round
// that stopped just short of a collection, so a round that allocates goes on to
// the end of the next one. It began at the end of one, and so pays for whole
// cycles of the collector. One that would have to run too long for that stops
// on time, and its garbage is free.
type round struct {
	start         time.Time
	span, longest time.Duration
	allocated     uint64 // by the process, at the start
	ended         atomic.Bool

	mu       sync.Mutex
	extended bool
	cycles   uint64 // when the span ran out
}

func startRound(span, longest time.Duration) *round {
	return &round{span: span, longest: longest, allocated: allocatedBytes(), start: time.Now()}
}

// over may be called by any worker, between batches.
func (r *round) over() bool {
	elapsed := time.Since(r.start)
	if elapsed < r.span {
		return false
	}
	if !r.ended.Load() && r.mu.TryLock() {
		defer r.mu.Unlock()
		cycles := metric("/gc/cycles/total:gc-cycles")
		if !r.extended {
			r.extended, r.cycles = true, cycles
			r.ended.Store(!r.collectionIsNear(elapsed))
		} else if cycles != r.cycles || elapsed > 2*r.longest {
			r.ended.Store(true)
		}
	}
	return r.ended.Load()
}

// collectionIsNear reports whether allocating at the rate so far would fill the heap in time.
func (r *round) collectionIsNear(elapsed time.Duration) bool {
	room := float64(metric("/gc/heap/goal:bytes")) - float64(metric(heapInUse))
	allocated := float64(allocatedBytes() - r.allocated)
	return allocated > 0 && allocated*float64(r.longest-elapsed) > room*float64(elapsed)
}

// Settle ends a turn. No collection may be left running into a rival's turn,
// and this turn's garbage must not bring on one in the next. A little garbage in
// a large heap does neither, and would take long to collect.
func Settle() {
	if live := metric("/gc/heap/live:bytes"); metric(heapInUse) > live+live/16 {
		runtime.GC()
	}
}

const heapInUse = "/memory/classes/heap/objects:bytes"

func allocatedBytes() uint64 { return metric("/gc/heap/allocs:bytes") }

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
