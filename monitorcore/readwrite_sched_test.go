//go:build chm_sched

package monitorcore_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/monitorcore"
)

// library is a ReadWriteLock that fails the run if a writer has company.
type library struct {
	monitorcore.ReadWriteLock
	inside seam.Int32 // 1 for each reader, and aWriter for a writer
}

const aWriter = 100

func newLibrary() *library {
	l := new(library)
	sched.Finally(func() {
		require.True(sched.T, l.TryLock(), "the lock is not free")
		l.Unlock()
	})
	return l
}

func (l *library) occupy(weight int32) {
	if l.inside.Add(weight) > aWriter {
		sched.Failf("a writer does not have the lock to itself")
	}
	l.inside.Add(-weight)
}

func (l *library) read() {
	l.RLock()
	l.occupy(1)
	l.RUnlock()
}

func (l *library) write() {
	l.Lock()
	l.occupy(aWriter)
	l.Unlock()
}

func (l *library) readUnless(ctx context.Context) {
	if l.RLockContext(ctx) == nil {
		l.occupy(1)
		l.RUnlock()
	}
}

func (l *library) writeUnless(ctx context.Context) {
	if l.LockContext(ctx) == nil {
		l.occupy(aWriter)
		l.Unlock()
	}
}

func awaitParked(n uint64) { awaitParks(n, new(bool)) }

func TestSchedWriterExcludesAReader(t *testing.T) {
	search(t, 4, func() {
		l := newLibrary()
		sched.Go("reader", func() { repeat(2, l.read) })
		sched.Go("writer", func() { repeat(2, l.write) })
	})
}

func TestSchedTriesExcludeEachOther(t *testing.T) {
	search(t, 3, func() {
		l := newLibrary()
		sched.Go("trying writer", func() {
			if l.TryLock() {
				l.occupy(aWriter)
				l.Unlock()
			}
		})
		sched.Go("trying reader", func() {
			if l.TryRLock() {
				l.occupy(1)
				l.RUnlock()
			}
		})
		sched.Go("reader", l.read)
	})
}

// The writer may see the newcomer's slot, and the last reader leave it to the
// newcomer to wake the writer.
func TestSchedSharedReleaseRacesANewReader(t *testing.T) {
	search(t, 3, func() {
		l := newLibrary()
		sched.Go("reader", func() {
			l.RLock()
			sched.Go("newcomer", l.read)
			sched.Go("writer", l.write)
			l.occupy(1)
			l.RUnlock()
		})
	})
}

// No reader leaves before all have entered, so each must wake the next.
func TestSchedQueuedReadersEnterTogether(t *testing.T) {
	const readers = 4 // one more than this build has slots
	search(t, 1, func() {
		l := newLibrary()
		var entered int
		sched.Go("writer", func() {
			l.Lock()
			for i := range uint64(readers) {
				sched.Go("reader", func() {
					l.RLock()
					sched.Step("enter")
					entered++
					sched.Await("company", func() bool { return entered == readers })
					l.RUnlock()
				})
				awaitParked(i + 1)
			}
			l.Unlock()
		})
	})
}

// In this build every waiter counts as starving once it has been woken.
func TestSchedQueueOfReadersTurnsNoReaderAway(t *testing.T) {
	search(t, 2, func() {
		l := newLibrary()
		sched.Go("writer", func() {
			l.Lock()
			repeat(2, func() { sched.Go("reader", l.read) })
			awaitParked(2)
			l.Unlock()
			require.True(sched.T, l.TryRLock())
			l.RUnlock()
		})
	})
}

// The first reader stays until the second has read.
func TestSchedWriterThatGivesUpLetsReadersIn(t *testing.T) {
	search(t, 2, func() {
		l, ctx, done := newLibrary(), timeout(), false
		sched.Go("first reader", func() {
			l.RLock()
			sched.Go("writer", func() { l.writeUnless(ctx) })
			sched.Go("second reader", func() {
				l.read()
				sched.Step("done")
				done = true
			})
			sched.Await("second reader", func() bool { return done })
			l.RUnlock()
		})
	})
}

func TestSchedReaderAndWriterCancelTogether(t *testing.T) {
	search(t, 2, func() {
		l := newLibrary()
		ctx, cancel := context.WithCancel(context.Background())
		sched.Go("holder", func() {
			l.Lock()
			sched.Go("impatient writer", func() { l.writeUnless(ctx) })
			sched.Go("impatient reader", func() { l.readUnless(ctx) })
			awaitParked(2)
			sched.Go("patient", l.read)
			sched.Step("cancel")
			cancel()
			l.Unlock()
		})
	})
}

// The reader's holds outgrow its slot while a writer scans for them.
func TestSchedReaderReadsAgainBesideAWriter(t *testing.T) {
	search(t, 3, func() {
		l := newLibrary()
		sched.Go("helper", func() {
			l.RLock()
			entered := false
			sched.Go("reader", func() {
				l.RLock() // beside the helper, so in the table
				sched.Step("enter")
				entered = true
				repeat(2, l.RLock)
				repeat(3, func() {
					l.occupy(1)
					l.RUnlock()
				})
			})
			sched.Await("reader", func() bool { return entered })
			l.RUnlock()
			l.write()
		})
	})
}

func TestSchedDowngradeLetsNoWriterIn(t *testing.T) {
	search(t, 4, func() {
		l := newLibrary()
		sched.Go("downgrader", func() {
			l.Lock()
			l.RLock()
			l.inside.Add(1)
			l.Unlock()
			l.inside.Add(-1)
			l.RUnlock()
		})
		sched.Go("writer", l.write)
	})
}

func TestSchedReadersAndWritersStrandNobody(t *testing.T) {
	schedtest.Sample(t, 5000, func() {
		l, ctx := newLibrary(), timeout()
		for range 2 {
			sched.Go("reader", func() { repeat(2, l.read) })
			sched.Go("impatient", func() {
				l.writeUnless(ctx)
				l.readUnless(ctx)
			})
		}
		sched.Go("writer", func() { repeat(2, l.write) })
	})
}
