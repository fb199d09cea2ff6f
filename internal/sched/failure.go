package sched

import "fmt"

// Kind is the way in which a run failed.
type Kind string

// The kinds of failure.
const (
	Assertion      Kind = "assertion"
	Panic          Kind = "panic"
	Deadlock       Kind = "deadlock"
	Livelock       Kind = "livelock"
	NotLockFree    Kind = "not lock-free"
	Nondeterminism Kind = "nondeterminism"
)

// Failure is a schedule that went wrong.
type Failure struct {
	Kind    Kind
	Message string
	Trace   string // a line for each step
	Replay  string // the seed and schedule, for Search.Replay
}

func (f *Failure) String() string {
	return fmt.Sprintf("%s: %s\n\n%s", f.Kind, f.Message, f.Trace)
}

func nondeterministic(symptom string) *Failure {
	return &Failure{Kind: Nondeterminism, Message: symptom +
		"; look for a dependence on addresses, map order, real randomness or an earlier run"}
}

// explain runs p with tracing on. If expected is not nil, p has failed before.
func (r *run) explain(p plan, expected *Failure) *Failure {
	r.trace = &trace{names: map[uintptr]int{}}
	defer func() { r.trace = nil }()
	f := r.follow(p)
	if f == nil && expected != nil {
		return nondeterministic(fmt.Sprintf("a failure (%s: %s) did not recur", expected.Kind, expected.Message))
	}
	if f != nil {
		f.Trace, f.Replay = r.trace.String(), p.String()
	}
	return f
}
