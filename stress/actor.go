package stress

import (
	"runtime"

	"github.com/concurrent/concurrent/stress/internal/history"
)

// A log is what one goroutine did to one map.
type log struct {
	calls    []history.Call
	scans    []scan
	overlaps int64
}

func (l *log) count() int64 { return int64(len(l.calls) + len(l.scans)) }

// A scan is one call of Range.
type scan struct {
	call   history.Call
	visits []visit
	limit  int
}

type visit struct{ key, value int }

// An actor makes one goroutine's calls and logs them.
type actor struct {
	stage     *stage
	goroutine int
	round     *round
	log       log
	now       int64 // the last tick that this goroutine took
	known     []int // for each key, the last value that it read or wrote
	depth     int   // of Range callbacks
}

func (st *stage) newActor(goroutine int) *actor {
	return &actor{stage: st, goroutine: goroutine, known: make([]int, len(st.keys))}
}

// enter turns the actor to a round's map.
func (a *actor) enter(r *round) {
	a.round, a.log = r, r.logs[a.goroutine]
	for _, s := range r.prefill {
		a.known[s.key] = s.value
	}
}

func (a *actor) perform(script []step) {
	a.tick()
	for i := range script {
		a.take(&script[i], a.stage.keys[script[i].key])
	}
	a.round.logs[a.goroutine] = a.log
}

func (a *actor) tick() { a.now = a.stage.clock.Add(1) }

// take makes one call. One tick serves as the end of a call and the start of
// the next, which keeps the goroutine in the map for more of its time.
func (a *actor) take(s *step, key int) {
	if s.before != noPause {
		a.pause(s.before)
		a.tick()
	}
	call := history.Call{
		Method: s.method, Key: key, Old: a.known[s.key], New: s.value,
		Goroutine: int16(a.goroutine), InRange: a.depth > 0,
	}
	if s.guess {
		call.Old = s.value - 1
	}
	started := a.now
	var visits []visit
	if s.method == history.Range {
		visits = a.walk(s.walk)
	} else {
		invoke(a.round.m, &call, s.slow)
	}
	if s.polls > 0 {
		a.poll(&call, s.polls)
	}
	last := a.now
	a.tick()
	call.Start, call.End = 2*started+1, 2*a.now
	if a.now > last+1 {
		a.log.overlaps++
	}

	if s.method == history.Range {
		a.log.scans = append(a.log.scans, scan{call, visits, s.walk.limit})
		return
	}
	a.log.calls = append(a.log.calls, call)
	if state, wrote := call.Wrote(); wrote && state.Present {
		a.known[s.key] = state.Value
	} else if value, saw := call.Saw(); saw {
		a.known[s.key] = value
	}
}

// poll repeats a Load until its result changes, and logs both results over the
// whole span. With no tick between them, the Loads fill the goroutine's time.
func (a *actor) poll(call *history.Call, times int) {
	m := a.round.m
	for range times {
		if got, ok := m.Load(call.Key); got != call.Got || ok != call.OK {
			first := *call
			first.Start, first.End = 2*a.now+1, 2*a.stage.clock.Add(1)
			a.log.calls = append(a.log.calls, first)
			call.Got, call.OK = got, ok
			return
		}
	}
}

// invoke calls a method that the map is known to have. A slow callback yields.
func invoke(m Basic, c *history.Call, slow bool) {
	switch c.Method {
	case history.Load:
		c.Got, c.OK = m.Load(c.Key)
	case history.Store:
		m.Store(c.Key, c.New)
	case history.LoadOrStore:
		c.Got, c.OK = m.(loadOrStorer).LoadOrStore(c.Key, c.New)
	case history.LoadAndDelete:
		c.Got, c.OK = m.(loadAndDeleter).LoadAndDelete(c.Key)
	case history.Delete:
		m.Delete(c.Key)
	case history.Swap:
		c.Got, c.OK = m.(swapper).Swap(c.Key, c.New)
	case history.CompareAndSwap:
		c.OK = m.(compareAndSwapper).CompareAndSwap(c.Key, c.Old, c.New)
	case history.CompareAndDelete:
		c.OK = m.(compareAndDeleter).CompareAndDelete(c.Key, c.Old)
	case history.LoadOrCompute:
		value := c.New
		c.Got, c.OK = m.(loadOrComputer).LoadOrCompute(c.Key, func() int { return linger(slow, value) })
	case history.Merge:
		c.Got = m.(merger).Merge(c.Key, c.New, func(old, value int) int { return linger(slow, history.Subtract(old, value)) })
	case history.Clear:
		m.(clearer).Clear()
	}
}

func linger(slow bool, result int) int {
	if slow {
		runtime.Gosched()
	}
	return result
}

// walk calls Range and returns its visits, up to one past the limit.
func (a *actor) walk(w *walk) []visit {
	visits := make([]visit, 0, w.limit)
	steps := w.steps
	a.depth++
	a.round.m.(ranger).Range(func(key, value int) bool {
		if len(visits) > w.limit {
			return false
		}
		visits = append(visits, visit{key, value})
		for n := 0; n < w.perVisit && len(steps) > 0; n, steps = n+1, steps[1:] {
			if !w.onVisited {
				key = a.stage.keys[steps[0].key]
			}
			a.tick()
			a.take(&steps[0], key)
		}
		if w.yields && len(visits)&(len(visits)-1) == 0 {
			runtime.Gosched()
		}
		return len(visits) < w.limit
	})
	a.depth--
	return visits
}

func (a *actor) pause(p pause) {
	switch p {
	case yield:
		runtime.Gosched()
	case interrupt:
		own := a.stage.threads[a.goroutine].Load()
		for i := range a.stage.threads {
			if thread := a.stage.threads[i].Load(); thread != 0 && thread != own {
				interruptThread(thread)
				break
			}
		}
	case stopTheWorld:
		// ReadMemStats parks the others at their next function call, and this
		// goroutine is the first to run again.
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
	}
}
