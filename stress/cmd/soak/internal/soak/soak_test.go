package soak

import (
	"context"
	"math/bits"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/anylock"
	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/monitorcore"
	"github.com/concurrent/concurrent/stress/internal/gallery"
	"github.com/concurrent/concurrent/stress/internal/plainmap"
)

// soakOnce runs one round of each workload.
func soakOnce(t *testing.T, goroutines int, workloads ...Workload) *Report {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rounds := 0
	report, err := Run(ctx, Config{
		Workloads: workloads, Duration: time.Hour, Goroutines: goroutines, Seed: 1, Patience: time.Minute,
		Progress: func(*Report) {
			if rounds++; rounds == len(workloads) {
				cancel()
			}
		},
	})
	require.NoError(t, err)
	return report
}

func TestChmAndLocksPassAndReachTheirRarePaths(t *testing.T) {
	workloads := MapWorkloads("chm")
	for _, name := range LockNames {
		workloads = append(workloads, LockWorkload(name))
	}
	report := soakOnce(t, 4, workloads...)
	for _, path := range []string{"maps: grows", "maps: shrinks", "maps: tree bins seen", "monitors: inflations", "monitors: parks"} {
		assert.Positive(t, report.rarePaths[path], path)
	}
	for _, operation := range []string{
		"Range", "Clear", "Compute", "Merge", "LoadMany", "DeleteFunc", "UpdateAll", "Clone", "Random", "Pop",
		"LoadOrComputeContext, loader that panics", "Wait", "Notify", "LockContext",
	} {
		assert.Positive(t, report.operations[operation], operation)
	}
	var summary strings.Builder
	report.Print(&summary)
	assert.Regexp(t, `lock fair +\d+ +1 `, summary.String())
	assert.Contains(t, summary.String(), "live heap at rest")
}

func TestReferenceMapsPass(t *testing.T) {
	soakOnce(t, 3, MapWorkloads("sync")[3], MapWorkloads("locked")[3])
}

func TestOneGoroutineAndManyPass(t *testing.T) {
	for _, goroutines := range []int{1, 100} {
		soakOnce(t, goroutines, MapWorkloads("chm")[0], LockWorkload("monitor"))
	}
}

// briefPatience is for a test that expects a hang.
const briefPatience = 300 * time.Millisecond

// faultIn soaks until it finds a fault.
func faultIn(t *testing.T, workload Workload, patience time.Duration) string {
	config := Config{Workloads: []Workload{workload}, Duration: 2 * time.Minute, Goroutines: 4, Seed: 1, Patience: patience}
	_, err := Run(t.Context(), config)
	require.Error(t, err)
	return err.Error()
}

func needTwoCores(t *testing.T) {
	if runtime.GOMAXPROCS(0) < 2 || runtime.NumCPU() < 2 {
		t.Skip("the fault needs two cores")
	}
}

func TestFaultyMapsAreCaught(t *testing.T) {
	needTwoCores(t)
	if bits.UintSize < 64 {
		t.Skip("a stamp does not fit the gallery's int")
	}
	intValues := values[int]{
		make: func(s stamp) int { return int(wordValues.make(s)) },
		read: func(word int) (stamp, bool) { return wordValues.read(uint64(word)) },
	}
	for _, fault := range []gallery.Fault{
		gallery.SwapLoadsUnlocked, gallery.LoadOrStoreSkipsRecheck, gallery.WriterSkipsTableRecheck,
		gallery.TablePublishedBeforeCopy, gallery.RangeFollowsResize,
	} {
		t.Run(fault.String(), func(t *testing.T) {
			workload := mapWorkload("faulty", intKeys, intValues, 1<<10, func() plainmap.Map[int, int] { return gallery.New(fault) })
			assert.Regexp(t, `^faulty, round \d+: .*(key|lost|at rest)`, faultIn(t, workload, time.Minute))
		})
	}
}

// A tamperedMap is chm with some methods replaced.
type tamperedMap struct {
	*chm.Map[int, block]
	onLoad   func(*block)
	onDelete func(key int)
}

func (m tamperedMap) Load(key int) (block, bool) {
	value, ok := m.Map.Load(key)
	if ok && m.onLoad != nil {
		m.onLoad(&value)
	}
	return value, ok
}

func (m tamperedMap) Delete(key int) {
	if m.onDelete != nil {
		m.onDelete(key)
	}
	m.Map.Delete(key)
}

func tampered(m tamperedMap) Workload {
	return mapWorkload("tampered", intKeys, blockValues, 64, func() plainmap.Map[int, block] {
		m.Map = new(chm.Map[int, block])
		return m
	})
}

func TestTornValueIsCaught(t *testing.T) {
	workload := tampered(tamperedMap{onLoad: func(b *block) { b.middle[7]++ }})
	assert.Contains(t, faultIn(t, workload, time.Minute), "damaged value")
	if bits.UintSize == 64 {
		assert.EqualValues(t, 256, unsafe.Sizeof(block{}))
	}
}

func TestPanicIsCaught(t *testing.T) {
	workload := tampered(tamperedMap{onDelete: func(int) { panic("no such slot") }})
	assert.Contains(t, faultIn(t, workload, time.Minute), "panic: no such slot")
}

func TestHangIsCaught(t *testing.T) {
	workload := tampered(tamperedMap{onDelete: func(int) { <-t.Context().Done() }})
	assert.Regexp(t, `(?s)hang: .*tamperedMap.Delete`, faultIn(t, workload, briefPatience))
}

func TestLeakedGoroutineIsCaught(t *testing.T) {
	leak := sync.OnceFunc(func() { go func() { <-t.Context().Done() }() })
	workload := tampered(tamperedMap{onDelete: func(int) { leak() }})
	assert.Contains(t, faultIn(t, workload, time.Minute), "leaked goroutines")
}

func TestHeapGrowthIsCaught(t *testing.T) {
	var tombstones chm.Map[int, []byte]
	workload := tampered(tamperedMap{onDelete: func(key int) {
		tombstones.LoadOrCompute(key, func() []byte { return make([]byte, 128<<10) })
	}})
	assert.Contains(t, faultIn(t, workload, time.Minute), "live heap grew")
}

// A hoarder ignores Clear.
type hoarder struct{ plainmap.Map[int, uint64] }

func (hoarder) Clear() {}

func TestKeyThatOutlivesClearIsCaught(t *testing.T) {
	workload := mapWorkload("faulty", intKeys, wordValues, 64, func() plainmap.Map[int, uint64] {
		return hoarder{new(plainmap.Locked[int, uint64])}
	})
	assert.Contains(t, faultIn(t, workload, time.Minute), "outlived a Clear")
}

// eagerLoader lets every caller run its loader.
type eagerLoader struct{ *chm.Map[int, uint64] }

func (m eagerLoader) LoadOrComputeContext(ctx context.Context, key int, f func(context.Context) (uint64, error)) (uint64, bool, error) {
	if value, ok := m.Load(key); ok {
		return value, true, nil
	}
	value, err := f(ctx)
	if err != nil {
		return 0, false, err
	}
	value, loaded := m.LoadOrStore(key, value)
	return value, loaded, nil
}

// looseUpdater reads and writes in two steps.
type looseUpdater struct{ *chm.Map[int, uint64] }

func (m looseUpdater) UpdateAll(f func(int, uint64) uint64) {
	for key, value := range m.All() {
		m.Store(key, f(key, value))
	}
}

// loosePopper lets two callers have one entry.
type loosePopper struct{ *chm.Map[int, uint64] }

func (m loosePopper) Pop() (int, uint64, bool) {
	key, value, ok := m.Random()
	runtime.Gosched()
	if ok {
		m.Delete(key)
	}
	return key, value, ok
}

func TestFaultsInChmsOwnMethodsAreCaught(t *testing.T) {
	needTwoCores(t)
	for want, newMap := range map[string]func() plainmap.Map[int, uint64]{
		// Such a loader also gives its cancellation's error to its caller, and either may be seen first.
		"a second loader ran|neither a load's nor its context's": func() plainmap.Map[int, uint64] { return eagerLoader{chm.New[int, uint64]()} },
		"popping: .* twice":  func() plainmap.Map[int, uint64] { return loosePopper{chm.New[int, uint64]()} },
		"(filling|emptying)": func() plainmap.Map[int, uint64] { return looseUpdater{chm.New[int, uint64]()} },
	} {
		assert.Regexp(t, want, faultIn(t, mapWorkload("faulty", intKeys, wordValues, 64, newMap), time.Minute))
	}
}

// A deafLock drops each Notify.
type deafLock struct{ lock }

func (deafLock) Notify() {}

// A greedyLock reports a timeout for a wait that was notified.
type greedyLock struct{ lock }

func (l greedyLock) WaitContext(context.Context) error {
	l.Wait()
	return context.DeadlineExceeded
}

func TestLostWakeUpsAreCaught(t *testing.T) {
	// ReentrantLocks, since a stranded Monitor would stay inflated for later tests.
	newLock := anylock.Maker("barging")
	for _, l := range []lock{deafLock{newLock()}, greedyLock{newLock()}} {
		workload := Workload{"faulty", func(r *round) { runHandOffs(r, l) }}
		assert.Contains(t, faultIn(t, workload, briefPatience), "hand-offs: hang")
	}
}

// An openLock lets Do in without locking.
type openLock struct{ *monitorcore.Monitor }

func (openLock) Do(f func()) { f() }

func TestBrokenExclusionIsCaught(t *testing.T) {
	if testmode.Race {
		t.Skip("the race detector would report it first")
	}
	workload := lockWorkload("faulty", func() func() lock {
		return func() lock { return openLock{new(monitorcore.Monitor)} }
	})
	assert.Contains(t, faultIn(t, workload, time.Minute), "two goroutines hold the lock")
}
