package stress

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/concurrent/concurrent/stress/internal/history"
)

// callsPerScenario sets the number of rounds. It makes a scenario last a few
// milliseconds: long beside the start of its goroutines, short beside a check.
const callsPerScenario = 6000

type valueStyle int

const (
	distinctValues valueStyle = iota // each read names the write that it saw
	wideValues                       // distinct in both halves of the word, so that a torn one shows
	fewValues                        // -1, 0 and 1: values come back, and zero is among them
)

type pause uint8

const (
	noPause pause = iota
	yield
	interrupt // halts another goroutine in the middle of its call
	stopTheWorld
)

// A step is one call that a goroutine is to make.
type step struct {
	key   int // an index into the scenario's keys
	value int
	walk  *walk // for Range
	polls int   // how often a Load is repeated
	// The compare methods expect the last value that the goroutine knows of,
	// or value-1 if guess is set.
	guess  bool
	slow   bool // the callback of LoadOrCompute or Merge lets other goroutines run
	method history.Method
	before pause
}

// A walk is what a Range callback does.
type walk struct {
	limit int // the visit at which it returns false
	// At each visit it takes up to perVisit of the steps, with the visited key
	// in place of theirs if onVisited is set.
	steps     []step
	perVisit  int
	onVisited bool
	yields    bool
}

// A scriptwriter turns roles into steps. The same scenario gives the same steps.
type scriptwriter struct {
	*rand.Rand
	scenario *scenario
	written  int // values so far in this round
}

// rounds returns each round of the scenario, without its map.
func (s *scenario) rounds() []*round {
	w := scriptwriter{Rand: rand.New(rand.NewPCG(s.seed, 0)), scenario: s}
	var rounds []*round
	for cost := 0; cost < callsPerScenario; {
		w.written = 0
		r := &round{logs: make([]log, len(s.roles)+1)}
		r.prefill = w.script(role{last: s.prefill, inOrder: true, phases: [][]history.Method{{history.Store}}, calls: s.prefill})
		for i := range r.prefill {
			r.prefill[i].before = noPause
		}
		cost += 8 + len(s.keys)
		for _, role := range s.roles {
			script := w.script(role)
			r.scripts = append(r.scripts, script)
			cost += len(script) + role.ranges*len(s.keys)/4
		}
		rounds = append(rounds, r)
	}
	for range s.stalls {
		script := anyOf(w.Rand, anyOf(w.Rand, rounds).scripts)
		script[w.IntN(len(script))].before = stopTheWorld
	}
	return rounds
}

func anyOf[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

func (w *scriptwriter) script(r role) []step {
	steps := make([]step, 0, len(r.phases)*r.calls+r.ranges+r.clears)
	for _, methods := range r.phases {
		for i := range r.calls {
			if !r.inOrder {
				i = w.IntN(r.last - r.first)
			}
			steps = append(steps, w.step(methods, r.first+i))
		}
	}
	for range r.ranges {
		steps = slices.Insert(steps, w.IntN(len(steps)+1), step{method: history.Range, walk: w.walk(r.inRange)})
	}
	for range r.clears {
		steps = slices.Insert(steps, w.IntN(len(steps)+1), step{method: history.Clear})
	}
	return steps
}

func (w *scriptwriter) step(methods []history.Method, key int) step {
	w.written++
	s := step{method: anyOf(w.Rand, methods), key: key, value: w.written, guess: w.IntN(8) == 0}
	switch w.scenario.values {
	case wideValues:
		s.value |= s.value << (bits.UintSize / 2)
	case fewValues:
		s.value = w.IntN(3) - 1
	}
	// With more goroutines than cores, this is what lets the others in.
	if w.IntN(128) == 0 {
		s.before = yield
	}
	if every := w.scenario.interruptEvery; every > 0 && w.IntN(every) == 0 {
		s.before = interrupt
	}
	if s.method == history.Load {
		s.polls = w.scenario.polls
	}
	if s.method == history.LoadOrCompute || s.method == history.Merge {
		s.slow = w.IntN(8) == 0
	}
	return s
}

func (w *scriptwriter) walk(methods []history.Method) *walk {
	keys := len(w.scenario.keys)
	walk := fullWalk(keys)
	walk.yields = w.IntN(8) == 0
	if w.IntN(6) == 0 {
		walk.limit = 1 + w.IntN(keys)
	}
	if methods == nil {
		return walk
	}
	walk.onVisited = w.IntN(3) == 0
	walk.perVisit = anyOf(w.Rand, []int{1, keys})
	for range 1 + w.IntN(keys) {
		walk.steps = append(walk.steps, w.step(methods, w.IntN(keys)))
	}
	switch w.IntN(16) {
	case 0:
		if w.scenario.methods.has[history.Clear] {
			walk.steps[0] = step{method: history.Clear}
		}
	case 1:
		walk.steps[0] = step{method: history.Range, walk: fullWalk(keys)}
	}
	return walk
}

// fullWalk stops only a Range that has visited more keys than there are, and
// so might never end.
func fullWalk(keys int) *walk { return &walk{limit: keys + 1} }
