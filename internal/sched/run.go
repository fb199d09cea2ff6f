package sched

import (
	"fmt"
	"strings"
)

// maxDirectSteps ends a setup or a final check that spins for ever.
const maxDirectSteps = 1 << 20

// strategy decides who takes each step.
type strategy interface {
	// choose returns the index of a member of enabled.
	choose(r *run, enabled threadSet) int
}

// run executes a scenario, again and again.
type run struct {
	scenario  func()
	maxSteps  int
	pool      [maxThreads]thread
	memory    memory
	contested map[uint64]bool // by the name of the step, over all runs
	trace     *trace          // nil unless a failure is being explained
	runState
}

// runState is what starts afresh with each schedule.
type runState struct {
	strategy    strategy
	seed        uint64
	random      uint64
	threads     []*thread
	finals      []func()
	current     *thread // nil in setup, final checks and the scheduler itself
	last        *thread // took the latest step
	schedule    []uint8
	directSteps int
	tracking    bool // an exhaustive search still needs the fields below
	log         []logged
	reads       []read
	state       uint64 // the sum of the threads' histories
	spansEnded  uint64 // a digest of how many Spans each thread has ended
	failure     *Failure
}

var (
	active     *run
	resetHooks []func()
)

// withRun gives search the scheduler.
func withRun(scenario func(), maxSteps int, search func(*run)) {
	if active != nil {
		panic("sched: a search is already running")
	}
	r := &run{scenario: scenario, maxSteps: maxSteps}
	active = r
	defer func() {
		active = nil
		for i := range r.pool {
			if c := r.pool[i].coroutine; c != nil {
				c.stop()
			}
		}
	}()
	search(r)
	r.reset(nil, 0) // a failed run may have left global state behind
}

func (r *run) reset(s strategy, seed uint64) {
	r.runState = runState{
		strategy: s,
		seed:     seed,
		random:   mix(seed, 0),
		threads:  r.threads[:0],
		finals:   r.finals[:0],
		schedule: r.schedule[:0],
		tracking: r.contested != nil,
		log:      append(r.log[:0], logged{}),
		reads:    append(r.reads[:0], read{}),
	}
	r.memory.clear()
	for _, hook := range resetHooks {
		hook()
	}
}

// execute runs one schedule and returns its failure, if any.
func (r *run) execute(s strategy, seed uint64) *Failure {
	r.reset(s, seed)
	r.guard(r.scenario)
	for r.dispatch(); r.current != nil; {
		t := r.current
		t.resume()
		if t.done {
			r.dispatch()
		}
	}
	for _, t := range r.threads {
		if t.started && !t.done {
			r.current = t
			t.resume()
		}
	}
	r.current = nil
	for _, check := range r.finals {
		if r.failure == nil {
			r.guard(check)
		}
	}
	return r.failure
}

// announce is a switch point: it returns when t may perform t.next. The choice
// is made on t's own stack, so a step with no switch costs only a call.
func (r *run) announce(t *thread) {
	if r.trace != nil {
		r.trace.locate(t)
	}
	r.dispatch()
	if r.current != t {
		t.suspend(struct{}{})
	}
	if r.failure != nil {
		panic(unwind{})
	}
}

// dispatch sets current to the thread that takes the next step, or to nil if
// the run is over.
func (r *run) dispatch() {
	r.current = nil
	if r.failure != nil {
		return
	}
	enabled := r.enabled()
	if enabled == 0 {
		return
	}
	if len(r.schedule) == r.maxSteps {
		r.failOutOfSteps()
		return
	}
	t := r.threads[r.strategy.choose(r, enabled)]
	if r.tracking {
		r.track(t)
	}
	t.opening, t.owed = false, 0
	for _, other := range r.threads {
		other.owed &^= only(t.index)
	}
	r.schedule = append(r.schedule, uint8(t.index))
	if r.trace != nil {
		r.trace.record(t)
	}
	r.current, r.last = t, t
}

// enabled returns the threads that may take the next step. It fails the run if
// some are left and none may.
func (r *run) enabled() threadSet {
	var ready, blocked threadSet
	for _, t := range r.threads {
		switch {
		case t.done:
		case t.next.ready == nil || t.next.ready():
			ready |= only(t.index)
		case t.lockFree:
			r.fail(NotLockFree, r.describe(only(t.index), "blocks at"))
			return 0
		default:
			blocked |= only(t.index)
			if r.tracking {
				r.contestWrites(t)
			}
		}
	}
	if ready == 0 && blocked != 0 {
		r.fail(Deadlock, r.describe(blocked, "is blocked at"))
	}
	// Debts form no cycle: a thread pays all that it is owed by stepping, which
	// it does just before it yields.
	enabled := ready
	for _, t := range r.threads {
		if t.owed&ready != 0 {
			enabled &^= only(t.index)
		}
	}
	return enabled
}

// undisturbed is the choice that preempts nobody.
func (r *run) undisturbed(enabled threadSet) int {
	if r.last != nil && enabled.has(r.last.index) {
		return r.last.index
	}
	return enabled.first()
}

func (r *run) failOutOfSteps() {
	kind := Livelock
	if r.last.lockFree {
		kind = NotLockFree
	}
	var unfinished threadSet
	for _, t := range r.threads {
		if !t.done {
			unfinished |= only(t.index)
		}
	}
	r.fail(kind, fmt.Sprintf("no end after %d steps\n%s", r.maxSteps, r.describe(unfinished, "is at")))
}

func (r *run) describe(set threadSet, verb string) string {
	var lines []string
	for ; set != 0; set = set.rest() {
		t := r.threads[set.first()]
		line := fmt.Sprintf("%s %s %s", t.name, verb, t.next.label)
		if r.trace != nil {
			line += "  " + r.trace.positions[t.index]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (r *run) fail(kind Kind, message string) {
	if r.failure == nil {
		r.failure = &Failure{Kind: kind, Message: message}
	}
}
