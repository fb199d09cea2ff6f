package sched

import (
	"runtime"
	"unsafe"
)

// Active reports whether a scenario is running: its setup, its threads or its
// final checks.
func Active() bool { return active != nil }

// ThreadID numbers threads from 1 in the order of their creation. It returns 0
// outside a thread.
func ThreadID() int {
	if active == nil || active.current == nil {
		return 0
	}
	return active.current.index + 1
}

// Step is a switch point before an operation on any shared state.
func Step(label string) { take(step{label: label, global: true}) }

// Await is a Step that waits until ready returns true; nothing runs between
// that and Await's return. The scheduler calls ready at any time, so it must
// change nothing. Outside a thread nobody could help, so ready must hold.
func Await(label string, ready func() bool) {
	take(step{label: label, global: true, ready: ready})
}

// Access is a switch point before an operation that looks only at the size
// bytes at addr. If it changes them it must call Wrote. The search skips orders
// that differ only in unrelated accesses, which it cannot do for a Step.
func Access(label string, addr unsafe.Pointer, size uintptr) {
	take(step{label: label, addr: addr, size: size})
}

// AwaitAccess is an Access that waits as Await does.
func AwaitAccess(label string, addr unsafe.Pointer, size uintptr, ready func() bool) {
	take(step{label: label, addr: addr, size: size, ready: ready})
}

// Wrote reports that the latest Access changed its bytes.
func Wrote() {
	if ThreadID() != 0 && active.tracking {
		active.trackWrite(active.current)
	}
}

// Yield belongs in a loop that cannot end until another thread acts. Every other
// thread that can run takes a step before the caller goes on, and the switch is
// no preemption. A bounded spin should not call it, or the search would never
// see the spin run out.
func Yield() {
	r := active
	if r == nil {
		runtime.Gosched()
		return
	}
	if t := r.current; t != nil && !t.lockFree {
		t.owed = ^only(t.index)
		if r.tracking {
			// Which steps pay the debt depends on where every thread is now.
			r.setHistory(t, mix(t.history, r.state))
			r.contestAllLatest()
		}
	}
	Step("yield")
}

func take(s step) {
	r := active
	if r != nil && r.current != nil {
		r.current.next = s
		r.announce(r.current)
		return
	}
	if s.ready != nil && !s.ready() {
		panic("sched: " + s.label + " would block outside a thread")
	}
	if r != nil {
		if r.directSteps++; r.directSteps > maxDirectSteps {
			panic("sched: endless loop outside a thread")
		}
	}
}

// Rand returns 64 bits that depend only on the run's seed, the calling thread
// and how often it has asked. A scenario must be Active.
func Rand() uint64 {
	state := &active.random
	if t := active.current; t != nil {
		state = &t.random
	}
	*state++
	return mix(mix(*state, 0), 0)
}
