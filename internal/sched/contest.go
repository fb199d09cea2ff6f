package sched

// A preemption just before a step is worth trying only if the step is contested:
// in some run, another thread made a conflicting access without having heard of
// the step. Otherwise the same preemption one step later does all that it could,
// at the same price. The search tries the later one first, so it knows in time.

// clock holds, for each thread, the last of its steps that one has heard of by
// a chain of reads.
type clock [maxThreads]int32

// logged is a step that has been taken. Entry 0 of the log stands for the setup.
type logged struct {
	name      uint64
	clock     clock
	thread    int
	contested bool
}

// read is a link of a cell's list of reads. Entry 0 ends a list.
type read struct{ step, next int32 }

// track records the step that t is about to take, as a read. Wrote may follow.
func (r *run) track(t *thread) {
	name, step := r.historyAfterStep(t), int32(len(r.log))
	r.contestWrites(t)
	for c := range r.cellsOf(t) {
		if writer := &r.log[c.write]; t.clock[writer.thread] < c.write {
			for i, heard := range writer.clock {
				t.clock[i] = max(t.clock[i], heard)
			}
		}
		r.reads = append(r.reads, read{step, c.reads})
		c.reads = int32(len(r.reads) - 1)
	}
	t.clock[t.index] = step
	r.log = append(r.log, logged{name: name, clock: t.clock, thread: t.index})
	r.setHistory(t, name)
	if t.opening || t.next.global {
		r.contestLatest(t)
	}
}

// contestWrites contests the steps whose effects t's next step looks at.
func (r *run) contestWrites(t *thread) {
	if t.next.global {
		r.contestAllLatest()
	}
	for c := range r.cellsOf(t) {
		r.contestUnheard(t, c.write)
	}
}

func (r *run) trackWrite(t *thread) {
	for c := range r.cellsOf(t) {
		for link := c.reads; link != 0; link = r.reads[link].next {
			r.contestUnheard(t, r.reads[link].step)
		}
		c.write, c.reads = t.clock[t.index], 0
	}
}

func (r *run) contestUnheard(t *thread, step int32) {
	if t.clock[r.log[step].thread] < step {
		r.contest(step)
	}
}

func (r *run) contestLatest(t *thread) { r.contest(t.clock[t.index]) }

func (r *run) contestAllLatest() {
	for _, t := range r.threads {
		r.contestLatest(t)
	}
}

func (r *run) contest(step int32) {
	if s := &r.log[step]; !s.contested {
		s.contested = true
		r.contested[s.name] = true
	}
}
