package sched

import (
	"fmt"
	"slices"
)

// Go starts a thread, from a scenario's setup or from another thread.
func Go(name string, body func()) {
	Step("go")
	mustBeActive().spawn(name, body, false)
}

// GoLockFree starts a thread that must finish with no help: it fails the run by
// blocking, and its Yield lets nobody in. Even with no preemption left, an
// exhaustive search freezes all others at each step and runs it to its end.
func GoLockFree(name string, body func()) {
	Step("go")
	mustBeActive().spawn(name, body, true)
}

// Finally registers a check to run once every thread has finished.
func Finally(check func()) {
	r := mustBeActive()
	r.finals = append(r.finals, check)
}

// BeforeRun registers a function that resets package-level state, which would
// otherwise pass from one run to the next. A failed run stops its threads
// anywhere, so reset may assume nothing. Call BeforeRun from an init function.
func BeforeRun(reset func()) { resetHooks = append(resetHooks, reset) }

// Failf fails the run and does not return.
func Failf(format string, args ...any) {
	mustBeActive().fail(Assertion, fmt.Sprintf(format, args...))
	panic(unwind{})
}

// T lets testify's assertions fail the run: require.Equal(sched.T, want, got).
var T asserter

type asserter struct{}

func (asserter) Errorf(format string, args ...any) { Failf(format, args...) }
func (asserter) FailNow()                          { Failf("FailNow") }

// Span is the first and last step of an operation.
type Span struct{ First, Last int }

// Before reports whether s ended before other began.
func (s Span) Before(other Span) bool { return s.Last < other.First }

// Time calls operation, from a thread, and returns its Span. The search keeps
// apart schedules that differ in which Spans come Before which.
func Time(operation func()) Span {
	r := mustBeActive()
	t := r.current
	if t == nil {
		panic("sched: Time outside a thread")
	}
	from := len(r.schedule)
	t.opening = true
	operation()
	RequireDrained("an operation returns")
	if t.opening {
		take(step{label: "return"})
	}
	if r.tracking {
		r.spansEnded += mix(uint64(t.index), 0)
		r.contestLatest(t)
	}
	return Span{from + slices.Index(r.schedule[from:], uint8(t.index)), len(r.schedule) - 1}
}

func mustBeActive() *run {
	if active == nil {
		panic("sched: no scenario is running")
	}
	return active
}
