package stress

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/stress/internal/history"
)

// A scenario says what each goroutine does to a new map. It is played in many
// rounds, which differ in their particular calls.
type scenario struct {
	seed    uint64
	family  string
	methods methodSet
	keys    []int
	prefill int // how many of the keys are stored before the goroutines start
	roles   []role
	values  valueStyle
	stalls  int // how many calls, over all rounds, stop the world first
	// One call in this many interrupts another goroutine first; zero for none.
	interruptEvery int
	polls          int // how often each Load is repeated
}

// A role is the part of one goroutine.
type role struct {
	// The goroutine uses keys[first:last], at random or in order.
	first, last int
	inOrder     bool
	// It makes calls calls with the methods of each phase in turn.
	phases [][]history.Method
	calls  int
	// These are spread among the other calls.
	ranges, clears int
	// Range callbacks call these methods.
	inRange []history.Method
}

func (s *scenario) String() string {
	return fmt.Sprintf("%s (goroutines: %d, keys: %d, stored beforehand: %d)", s.family, len(s.roles), len(s.keys), s.prefill)
}

func (s *scenario) callsInRange() bool {
	return slices.ContainsFunc(s.roles, func(r role) bool { return r.ranges > 0 && r.inRange != nil })
}

var (
	keyMethods = []history.Method{
		history.Load, history.Store, history.LoadOrStore, history.LoadAndDelete,
		history.Delete, history.Swap, history.CompareAndSwap, history.CompareAndDelete,
		history.LoadOrCompute, history.Merge,
	}
	inserts  = []history.Method{history.Store, history.LoadOrStore, history.Swap, history.LoadOrCompute, history.Merge}
	removals = []history.Method{history.Delete, history.LoadAndDelete}
	churn    = []history.Method{history.Store, history.Delete}
	loads    = []history.Method{history.Load}
)

// A family is a kind of scenario.
type family struct {
	name  string
	needs history.Method // without which it has no point
	// draw sets the keys, the prefill and the roles, and may override the rest.
	draw func(d drawer, s *scenario)
}

// families take turns, so that a short check leaves none out.
var families = []family{
	{"short races", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.between(1, 4))
		s.prefill = d.between(0, len(s.keys))
		for range d.between(2, 3) {
			s.roles = append(s.roles, d.mixer(len(s.keys), d.between(1, 5)))
		}
	}},
	{"hot keys", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.between(1, 3))
		s.prefill = d.between(0, len(s.keys))
		goroutines := d.goroutines()
		for range goroutines {
			s.roles = append(s.roles, d.mixer(len(s.keys), pick(d, 60, 300)/goroutines))
		}
	}},
	{"a reader beside a writer", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(pick(d, 1, 2, 3, 4))
		s.interruptEvery, s.polls = pick(d, 6, 16), pick(d, 16, 64)
		writer := role{last: len(s.keys), calls: 200}
		writer.phases = [][]history.Method{pick(d, d.inserts, churn, churn, d.keyMethods)}
		s.roles = []role{writer, {last: len(s.keys), calls: 200, phases: [][]history.Method{loads}}}
	}},
	{"many keys", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(2, 7))
		s.prefill = d.between(0, len(s.keys))
		for range d.goroutines() {
			s.roles = append(s.roles, d.mixer(len(s.keys), 40+8*len(s.keys)))
		}
	}},
	{"growth", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(3, 9))
		s.prefill = d.between(0, len(s.keys)/4)
		d.sweepers(s, d.inserts)
	}},
	{"growth through thousands of entries", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(11, 13))
		s.prefill = d.between(0, len(s.keys)/4)
		d.sweepers(s, d.inserts)
	}},
	{"emptying", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(2, 12))
		s.prefill = len(s.keys)
		d.sweepers(s, d.removals)
	}},
	{"filling and emptying", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(1, 7))
		d.sweepers(s, d.inserts, d.removals, d.inserts, d.removals)
	}},
	{"Clear beside writers", history.Clear, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(1, 10))
		s.prefill = d.between(0, len(s.keys))
		d.sweepers(s, d.inserts)
		s.roles[1].clears = d.between(1, 4)
		s.roles[0].clears = d.between(0, 1)
		s.roles[0].ranges = d.between(0, 1)
	}},
	{"Range beside writers", history.Range, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(1, 10))
		s.prefill = d.between(1, len(s.keys))
		d.sweepers(s, pick(d, d.inserts, d.removals, d.keyMethods), d.keyMethods)
		s.roles = slices.Insert(s.roles, 1, d.ranger(len(s.keys)))
	}},
	{"one goroutine", history.Load, func(d drawer, s *scenario) {
		s.keys = d.keys(d.scale(0, 7))
		alone := d.ranger(len(s.keys))
		alone.phases, alone.calls = [][]history.Method{d.keyMethods}, 10+4*len(s.keys)
		alone.clears = d.between(0, 2)
		s.roles, s.stalls = []role{alone}, 0
	}},
}

// drawScenario returns the first scenario of a seed. It takes examples from
// rapid rather than calling rapid.Check, whose shrinking needs a failure that
// repeats on demand.
func drawScenario(seed uint64, methods methodSet, config Config) *scenario {
	suitable := slices.DeleteFunc(slices.Clone(families), func(f family) bool { return !methods.has[f.needs] })
	family := suitable[seed%uint64(len(suitable))]
	return rapid.Custom(func(t *rapid.T) *scenario {
		d := drawer{t, config, methods.among(keyMethods), methods.among(inserts), methods.among(removals)}
		s := &scenario{seed: seed, family: family.name, methods: methods}
		s.values = pick(d, distinctValues, distinctValues, wideValues, fewValues)
		s.stalls = pick(d, 0, 0, 8, 32)
		s.interruptEvery = pick(d, 0, 16, 64)
		s.polls = pick(d, 0, 8, 32)
		family.draw(d, s)
		for i := range s.roles {
			if !methods.has[history.Range] {
				s.roles[i].ranges = 0
			}
			if !methods.has[history.Clear] {
				s.roles[i].clears = 0
			}
		}
		return s
	}).Example(int(seed % math.MaxInt32))
}

// A drawer draws the parts of a scenario.
type drawer struct {
	t      *rapid.T
	config Config
	// The lists of these names, less the methods that the map lacks.
	keyMethods, inserts, removals []history.Method
}

// between favours small numbers and the bounds, as rapid does.
func (d drawer) between(low, high int) int { return rapid.IntRange(low, high).Draw(d.t, "number") }

// pick has no such bias.
func pick[T any](d drawer, choices ...T) T {
	n := 0
	for range 8 {
		n *= 2
		if rapid.Bool().Draw(d.t, "bit") {
			n++
		}
	}
	return choices[n%len(choices)]
}

// scale returns a number from 2^low to 2^high, each doubling as likely as the next.
func (d drawer) scale(low, high int) int {
	var powers []int
	for exponent := low; exponent < high; exponent++ {
		powers = append(powers, 1<<exponent)
	}
	power := pick(d, powers...)
	return power + power*pick(d, 0, 1, 2, 3, 4, 5, 6, 7, 8)/8
}

// goroutines stays small: porcupine's work can double with each one.
func (d drawer) goroutines() int { return pick(d, 2, 2, 2, 3, 4, 6) }

// keys returns n distinct keys, in a pattern that some hashes or sentinels
// handle badly.
func (d drawer) keys(n int) []int {
	const golden = 0x9e3779b97f4a7c15 >> (64 - bits.UintSize)
	counting := func(i int) int { return i }
	patterns := []func(i int) int{
		counting,
		func(i int) int { return i + 1 },
		func(i int) int { return i - n/2 },
		func(i int) int { return int(uint(i) * golden) },
		func(i int) int { return math.MaxInt - n/2 + 1 + i }, // wraps round to MinInt
	}
	// A weak hash puts these in one chain, which must not be long.
	if n <= 512 {
		patterns = append(patterns,
			func(i int) int { return i << 10 },
			func(i int) int { return int(bits.Reverse(uint(i))) })
	}
	pattern := pick(d, patterns...)
	keys := make([]int, n)
	for i := range keys {
		keys[i] = pattern(i)
	}
	return keys
}

// methods returns a few methods, or all. A race between two methods is met far
// more often when the others are left out.
func (d drawer) methods() []history.Method {
	if pick(d, true, false, false, false) {
		return d.keyMethods
	}
	methods := []history.Method{pick(d, d.inserts...)}
	for range pick(d, 1, 2, 3) {
		methods = append(methods, pick(d, d.keyMethods...))
	}
	return append(methods, pick(d, nil, loads)...)
}

// mixer calls some methods on random keys.
func (d drawer) mixer(keys, calls int) role {
	return role{last: keys, phases: [][]history.Method{d.methods()}, calls: calls}
}

// ranger does nothing but Range.
func (d drawer) ranger(keys int) role {
	r := role{last: keys, ranges: d.between(2, 8)}
	if inRange := pick(d, nil, nil, d.inserts, d.methods()); !d.config.NoCallsInRange {
		r.inRange = inRange
	}
	return r
}

// sweepers adds goroutines that pass over the keys once for each phase, either
// each over its own share or all over the same, and others that read and write
// meanwhile.
func (d drawer) sweepers(s *scenario, phases ...[]history.Method) {
	keys, goroutines := len(s.keys), d.goroutines()
	sweepers := min(keys, pick(d, 1, goroutines-1, goroutines))
	shared := pick(d, false, false, true)
	for i := range sweepers {
		r := role{first: keys * i / sweepers, last: keys * (i + 1) / sweepers, inOrder: true, phases: phases}
		if shared {
			r.first, r.last = 0, keys
		}
		r.calls = r.last - r.first
		s.roles = append(s.roles, r)
	}
	for range goroutines - sweepers {
		// The first keys are the ones most likely to be present.
		calls := len(phases) * keys
		r := d.mixer(pick(d, keys, max(1, s.prefill, calls/64), max(1, calls/64)), calls)
		r.last = min(r.last, keys)
		r.phases[0] = pick(d, r.phases[0], loads)
		s.roles = append(s.roles, r)
	}
}
