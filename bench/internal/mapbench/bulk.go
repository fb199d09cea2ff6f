package mapbench

import (
	"runtime"
	"time"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/chm"
)

// A job is a piece of bulk work that uses up its map, so it runs only once. It
// returns a count by which to check it.
type job func() int

// bulkTurn sets up enough jobs to last about a round, and then times them.
func (f *featureInputs[K, V]) bulkTurn(name string) func(string) (measure.Reading, error) {
	const perEntry, mostEntries = 100 * time.Nanosecond, 5_000_000
	want := f.size
	if name == "deletefunc" {
		want = f.size / 2
		for i := range f.pool {
			f.pool[i] = f.pool[i%2]
		}
	}
	return func(contender string) (measure.Reading, error) {
		jobs := make([]job, max(1, int(min(f.span/perEntry, mostEntries))/f.size))
		for i := range jobs {
			switch {
			case name == "set-add":
				jobs[i] = func() int {
					add, _ := newSet[K](contender)
					return add(f.stored)
				}
			case contender == subject:
				jobs[i] = f.chmJob(name)
			default:
				jobs[i] = f.xsyncJob(name)
			}
		}
		runtime.GC()
		defer runtime.KeepAlive(jobs)
		return measure.Time(1, func() (int, error) {
			for _, job := range jobs {
				if err := measure.Expect("the count of entries", job(), want); err != nil {
					return 0, err
				}
			}
			return len(jobs) * f.size, nil
		})
	}
}

func (f *featureInputs[K, V]) entries(yield func(K, V) bool) {
	for i, key := range f.stored {
		if !yield(key, f.pool[uint(i)%poolSize]) {
			return
		}
	}
}

func (f *featureInputs[K, V]) chmJob(name string) job {
	switch name {
	case "loadorcompute-miss":
		return func() int { return f.size - f.loadOrComputeChm(chm.New[K, V]())(f.stored) }
	case "insert":
		return func() int {
			m := chm.New[K, V]()
			m.Insert(f.entries)
			return m.Len()
		}
	}
	m, other := f.filledChm(), f.pool[1]
	switch name {
	case "clone":
		return func() int { return m.Clone().Len() }
	case "deletefunc":
		return func() int { return m.DeleteFunc(func(_ K, value V) bool { return value == other }) }
	default:
		return func() (updated int) {
			m.UpdateAll(func(K, V) V {
				updated++
				return other
			})
			return updated
		}
	}
}

// xsyncJob clones into a presized map, deletes with DeleteMatching and updates
// with ComputeRange.
func (f *featureInputs[K, V]) xsyncJob(name string) job {
	switch name {
	case "loadorcompute-miss":
		return func() int { return f.size - f.loadOrComputeXsync(xsync.NewMap[K, V]())(f.stored) }
	case "insert":
		return func() int {
			m := xsync.NewMap[K, V]()
			for key, value := range f.entries {
				m.Store(key, value)
			}
			return m.Size()
		}
	}
	m, other := f.filledXsync(), f.pool[1]
	switch name {
	case "clone":
		return func() int {
			clone := xsync.NewMap[K, V](xsync.WithPresize(m.Size()))
			for key, value := range m.AllRelaxed() {
				clone.Store(key, value)
			}
			return clone.Size()
		}
	case "deletefunc":
		return func() int { return m.DeleteMatching(func(_ K, value V) (bool, bool) { return value == other, false }) }
	default:
		return func() (updated int) {
			m.ComputeRange(func(K, V) (V, xsync.ComputeOp) {
				updated++
				return other, xsync.UpdateOp
			})
			return updated
		}
	}
}
