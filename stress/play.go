package stress

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/concurrent/concurrent/stress/internal/history"
	"github.com/concurrent/concurrent/stress/internal/watch"
)

// playTime is when a scenario gives up its remaining rounds. A busy machine
// can make each barrier cost a time slice.
const playTime = 20 * time.Millisecond

// A round is one map's life: it is prefilled, the goroutines run their
// scripts on it, and then all of it is read back.
type round struct {
	m       Basic
	prefill []step
	scripts [][]step
	logs    []log // goroutine 0 prefills and reads back; the others follow the scripts
	arrived atomic.Int32
	length  int // what Len said at the end
}

// A stage is what the goroutines of a scenario share.
type stage struct {
	_ cpu.CacheLinePad
	// clock ticks between calls. If one call's end was stamped before another's
	// start, the first happened before the second, on any hardware.
	clock atomic.Int64
	_     cpu.CacheLinePad

	methods    methodSet
	keys       []int
	rounds     []*round
	cores      int
	interrupts bool
	threads    []atomic.Int32 // where each goroutine was last seen, if there are interrupts
	deadline   time.Time
	// cut is the first round that the goroutines need not start.
	cut  atomic.Int32
	warm atomic.Bool // the wait for a second core is over
}

// play runs a scenario and returns the rounds that took place.
func play(s *scenario, newMap func() Basic, patience time.Duration) ([]*round, error) {
	st := &stage{methods: s.methods, keys: s.keys, rounds: s.rounds(), cores: parallelism(), interrupts: s.interruptEvery > 0}
	st.threads = make([]atomic.Int32, len(s.roles)+1)
	dog := watch.Dog{Progress: st.clock.Load, Patience: patience}
	acts := []struct {
		goroutines int
		run        func(ctx context.Context, i int) error
	}{
		{1, func(context.Context, int) error { return st.setUp(newMap) }},
		{len(s.roles), st.race},
		{1, st.readBack},
	}
	for _, act := range acts {
		st.deadline = time.Now().Add(playTime)
		if err := dog.Run(context.Background(), act.goroutines, act.run); err != nil {
			return nil, err
		}
	}
	return st.rounds, nil
}

func (st *stage) setUp(newMap func() Basic) error {
	actor := st.newActor(0)
	for i, r := range st.rounds {
		// Some maps are dear to make.
		if i > 0 && time.Now().After(st.deadline) {
			st.rounds = st.rounds[:i]
			break
		}
		if r.m = newMap(); isNil(r.m) {
			return errNilMap
		}
		if reflect.TypeOf(r.m) != st.methods.of && methodsOf(r.m).has != st.methods.has {
			return fmt.Errorf("stress: newMap returned a %v and then a %T; its maps must have the same methods", st.methods.of, r.m)
		}
		r.logs[0].calls = make([]history.Call, 0, len(r.prefill)+len(st.keys))
		for g, script := range r.scripts {
			r.logs[g+1].calls = make([]history.Call, 0, len(script))
		}
		actor.enter(r)
		actor.perform(r.prefill)
	}
	st.cut.Store(int32(len(st.rounds)))
	return nil
}

var errNilMap = errors.New("stress: newMap returned a nil map")

func isNil(m any) bool {
	value := reflect.ValueOf(m)
	return m == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

// race plays role i in each round.
func (st *stage) race(ctx context.Context, i int) error {
	actor := st.newActor(i + 1)
	st.awaitSecondCore()
	for n, r := range st.rounds {
		actor.enter(r)
		if st.interrupts {
			st.threads[i+1].Store(currentThread())
		}
		if !st.meet(ctx, int32(n)) {
			break
		}
		// The last to arrive would otherwise always lead by the same margin.
		for range rand.IntN(1 << rand.IntN(10)) {
			st.cut.Load()
		}
		actor.perform(r.scripts[i])
	}
	return nil
}

// awaitSecondCore spins until two goroutines are running at the same moment,
// or gives up. On a busy machine they would otherwise take turns on one thread,
// and finish before the system had found a core for another.
func (st *stage) awaitSecondCore() {
	if st.cores == 1 || len(st.rounds[0].scripts) == 1 {
		return
	}
	// Taking turns on one core, a goroutine sees one foreign tick in a time slice.
	const proof = 16
	last, foreign := st.clock.Add(1), 0
	for !st.warm.Load() {
		now := st.clock.Add(1)
		if now != last+1 {
			foreign++
		}
		last = now
		if foreign == proof || time.Until(st.deadline) < playTime/2 {
			st.warm.Store(true)
		}
	}
}

// meet waits until all goroutines have reached round n, and reports whether to
// play it. It spins, because goroutines woken from sleep start microseconds
// apart, and by then a short script is over.
func (st *stage) meet(ctx context.Context, n int32) bool {
	r := st.rounds[n]
	goroutines := len(r.scripts)
	spins := 200
	if goroutines <= st.cores {
		spins = 20_000 // nobody needs this core
	}
	r.arrived.Add(1)
	for n < st.cut.Load() && ctx.Err() == nil {
		for range spins {
			if int(r.arrived.Load()) == goroutines {
				return true
			}
		}
		if n > 0 && time.Now().After(st.deadline) {
			st.cut.Store(n)
		}
		runtime.Gosched()
	}
	return false
}

// readBack finds what the race lost or left behind.
func (st *stage) readBack(context.Context, int) error {
	var script []step
	if st.methods.has[history.Range] {
		script = append(script, step{method: history.Range, walk: fullWalk(len(st.keys))})
	}
	for key := range st.keys {
		script = append(script, step{method: history.Load, key: key})
	}
	st.rounds = st.rounds[:st.cut.Load()]
	actor := st.newActor(0)
	for _, r := range st.rounds {
		actor.enter(r)
		actor.perform(script)
		if m, ok := r.m.(counter); ok {
			r.length = m.Len()
		}
	}
	return nil
}
