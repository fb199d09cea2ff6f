package sched

// exhaustive is a depth-first search. Each run follows an earlier one up to a
// branch not yet taken, takes it, and notes the branches that it passes later.
type exhaustive struct {
	prefix   []uint8 // the schedule up to and including the branch
	branch   branch
	left     int // preemptions that this run may still spend
	untaken  []branch
	visited  map[uint64]visit
	diverged bool
}

// branch is a choice of thread at one step.
type branch struct {
	depth  int
	thread int
	left   int
	state  uint64 // the state that it leads to
	delays uint64 // the name of the step that it preempts, or 0
}

// visit holds the most preemptions with which a state was entered, and which
// threads were running then.
type visit struct {
	left    int32
	running threadSet
}

func (r *run) exhaust(s Search) (result Result) {
	e := &exhaustive{left: s.Preemptions, visited: map[uint64]visit{}}
	r.contested = map[uint64]bool{}
	defer func() { r.contested = nil }()
	for {
		result.Schedules++
		result.Failure = r.execute(e, s.Seed)
		if result.Failure == nil && (e.diverged || len(r.schedule) < len(e.prefix)) {
			result.Failure = nondeterministic("a schedule took other steps when it was repeated")
		}
		if result.Failure != nil || !e.takeBranch(r, 0) {
			return result
		}
		e.prefix = append(append(e.prefix[:0], r.schedule[:e.branch.depth]...), uint8(e.branch.thread))
	}
}

func (e *exhaustive) choose(r *run, enabled threadSet) int {
	depth := len(r.schedule)
	if depth < len(e.prefix) {
		index := int(e.prefix[depth])
		if enabled.has(index) && (depth < e.branch.depth || r.stateAfterStep(index) == e.branch.state) {
			return index
		}
		e.diverged, e.prefix, r.tracking = true, nil, false
	}
	natural := r.undisturbed(enabled)
	if !r.tracking {
		return natural
	}
	floor := len(e.untaken)
	var delays uint64
	if r.threads[natural] == r.last {
		delays = r.historyAfterStep(r.last)
	}
	for others := enabled &^ only(natural); others != 0; others = others.rest() {
		index := others.first()
		if left := r.leftAfterSwitch(index, enabled, e.left); left >= 0 {
			e.untaken = append(e.untaken, branch{depth, index, left, r.stateAfterStep(index), delays})
		}
	}
	if len(e.untaken) == floor {
		return natural // a visit with no choice is not worth recording
	}
	e.untaken = append(e.untaken, branch{depth, natural, e.left, r.stateAfterStep(natural), 0})
	if e.takeBranch(r, floor) {
		return e.branch.thread
	}
	r.tracking = false // all that can follow has been tried, so the run only has to end
	return natural
}

// takeBranch pops untaken, down to floor, until a branch leads somewhere new.
func (e *exhaustive) takeBranch(r *run, floor int) bool {
	for len(e.untaken) > floor {
		b := e.untaken[len(e.untaken)-1]
		e.untaken = e.untaken[:len(e.untaken)-1]
		if (b.delays == 0 || r.contested[b.delays]) && e.enter(b) {
			e.branch, e.left = b, b.left
			return true
		}
	}
	return false
}

// enter records a visit, unless an earlier one could do all that this one can:
// it had the same thread running and as many preemptions left, or it had one
// more, with which to switch to that thread.
func (e *exhaustive) enter(b branch) bool {
	v, left := e.visited[b.state], int32(b.left)
	if v.left > left || v.left == left && v.running.has(b.thread) {
		return false
	}
	if v.left < left {
		v = visit{left: left}
	}
	v.running |= only(b.thread)
	e.visited[b.state] = v
	return true
}

func (r *run) stateAfterStep(index int) uint64 {
	t := r.threads[index]
	return r.state - t.history + r.historyAfterStep(t)
}

// leftAfterSwitch returns the preemptions left after a switch to the given
// thread, which is negative if the switch is out of bounds.
func (r *run) leftAfterSwitch(index int, enabled threadSet, left int) int {
	switch {
	case r.last == nil || !enabled.has(r.last.index):
		return left
	case r.threads[index].lockFree && !r.last.lockFree:
		return max(left-1, 0) // the others can always be frozen
	}
	return left - 1
}
