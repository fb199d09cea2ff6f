package sched

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// instruction is a line of a random program over a few cells of memory.
type instruction struct {
	Op   string
	Cell int
}

type program struct {
	threads  [][]instruction
	lockFree bool // the last thread, which then takes no lock
	timed    bool
}

func drawProgram(t *rapid.T) program {
	line := rapid.Custom(func(t *rapid.T) instruction {
		return instruction{
			rapid.SampledFrom([]string{"load", "store", "claim", "skip if set", "locked store", "yield"}).Draw(t, "op"),
			rapid.IntRange(0, 3).Draw(t, "cell"),
		}
	})
	return program{
		threads:  rapid.SliceOfN(rapid.SliceOfN(line, 1, 4), 2, 3).Draw(t, "threads"),
		lockFree: rapid.Bool().Draw(t, "lock-free"),
		timed:    rapid.Bool().Draw(t, "timed"),
	}
}

// machine is the state of one run of a program.
type machine struct {
	cells  [4]int32
	lock   int32
	loaded [3][]int32
	spans  [3]Span
}

func (m *machine) execute(id int, lines []instruction, mayBlock bool) {
	for i := 0; i < len(lines); i++ {
		op, cell := lines[i].Op, &m.cells[lines[i].Cell]
		locks := op == "locked store" && mayBlock
		if op == "yield" {
			Yield()
		}
		if locks {
			AwaitAccess("lock", unsafe.Pointer(&m.lock), 4, func() bool { return m.lock == 0 })
			m.lock = 1
			Wrote()
		}
		Access(op, unsafe.Pointer(cell), 4)
		m.loaded[id] = append(m.loaded[id], *cell)
		switch {
		case op == "skip if set" && *cell != 0:
			i++
		case op == "store", locks, op == "claim" && *cell == 0:
			*cell = int32(10*id + i + 1)
			Wrote()
		}
		if locks {
			Access("unlock", unsafe.Pointer(&m.lock), 4)
			m.lock = 0
			Wrote()
		}
	}
}

// scenario adds the outcome of each run to outcomes.
func (p program) scenario(outcomes map[string]bool) func() {
	return func() {
		var m machine
		for id, lines := range p.threads {
			start, lockFree := Go, p.lockFree && id == len(p.threads)-1
			if lockFree {
				start = GoLockFree
			}
			start("thread", func() {
				if body := func() { m.execute(id, lines, !lockFree) }; p.timed {
					m.spans[id] = Time(body)
				} else {
					body()
				}
			})
		}
		Finally(func() {
			var order []bool
			for _, a := range m.spans {
				for _, b := range m.spans {
					order = append(order, a.Before(b))
				}
			}
			outcomes[fmt.Sprint(m.cells, m.loaded, order)] = true
		})
	}
}

// bruteForce tries every schedule within the bound, with no reduction.
type bruteForce struct {
	prefix  []uint8
	left    int
	untaken *[]bruteForce
}

func (b *bruteForce) choose(r *run, enabled threadSet) int {
	if depth := len(r.schedule); depth < len(b.prefix) {
		return int(b.prefix[depth])
	}
	natural := r.undisturbed(enabled)
	for others := enabled &^ only(natural); others != 0; others = others.rest() {
		if left := r.leftAfterSwitch(others.first(), enabled, b.left); left >= 0 {
			prefix := append(append([]uint8(nil), r.schedule...), uint8(others.first()))
			*b.untaken = append(*b.untaken, bruteForce{prefix, left, b.untaken})
		}
	}
	return natural
}

func TestSkippingEquivalentSchedulesLosesNoOutcome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, bound := drawProgram(t), rapid.IntRange(0, 3).Draw(t, "bound")
		all, reduced := map[string]bool{}, map[string]bool{}
		withRun(p.scenario(all), 1000, func(r *run) {
			var untaken []bruteForce
			for untaken = append(untaken, bruteForce{nil, bound, &untaken}); len(untaken) > 0; {
				b := untaken[len(untaken)-1]
				untaken = untaken[:len(untaken)-1]
				require.Nil(t, r.execute(&b, 0))
			}
		})
		require.Nil(t, Search{Preemptions: bound}.Explore(p.scenario(reduced)).Failure)
		for outcome := range all {
			require.True(t, reduced[outcome], "lost %s", outcome)
		}
	})
}
