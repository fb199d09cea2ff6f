package sched

import (
	"math/bits"
	"unsafe"
)

// Two schedules that differ only in the order of unrelated steps reach the same
// state, and an exhaustive search need go on from just one. To recognise them,
// each thread keeps a history: a digest of which write each of its steps saw.
// A step is named by its thread's history, so no address enters a digest. A
// write sees the write before it, so the histories fix all of memory too.

func mix(a, b uint64) uint64 {
	x := (bits.RotateLeft64(a, 23)+0x9e3779b97f4a7c15)*0xd1342543de82ef95 + b
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>29
}

func (r *run) setHistory(t *thread, history uint64) {
	r.state += history - t.history
	t.history = history
}

// historyAfterStep is what t's history would be if it took the next step.
func (r *run) historyAfterStep(t *thread) uint64 {
	var seen uint64
	if t.opening {
		seen = r.spansEnded
	}
	if t.next.global {
		seen = mix(seen, r.state)
	}
	for cell := range r.cellsOf(t) {
		seen = mix(seen, r.log[cell.write].name)
	}
	return mix(t.history, seen)
}

// granule is the size of the smallest atomic, so that no two share one.
const granule = 4

// cellsOf yields the cell of each granule that t's step touches.
func (r *run) cellsOf(t *thread) func(yield func(*cell) bool) {
	return func(yield func(*cell) bool) {
		for offset := uintptr(0); offset < t.next.size; offset += granule {
			if !yield(r.memory.cell(unsafe.Add(t.next.addr, offset))) {
				return
			}
		}
	}
}

// memory knows who last touched each granule. It is open-addressed because a
// built-in map would double the cost of a step.
type memory struct {
	cells [1 << memoryBits]cell
	used  []*cell
}

const memoryBits = 13

type cell struct {
	addr  unsafe.Pointer // keeps the granule from being reused within the run
	write int32          // the last, as an index in run.log
	reads int32          // those since, as a list in run.reads
}

func (m *memory) cell(addr unsafe.Pointer) *cell {
	key := uintptr(addr) / granule
	for i := uint64(key) * 0x9e3779b97f4a7c15 >> (64 - memoryBits); ; i++ {
		c := &m.cells[i%uint64(len(m.cells))]
		if c.addr == nil {
			if len(m.used) == len(m.cells)-1 {
				panic("sched: the scenario touches too much shared memory")
			}
			c.addr = addr
			m.used = append(m.used, c)
		}
		if uintptr(c.addr)/granule == key {
			return c
		}
	}
}

func (m *memory) clear() {
	for _, c := range m.used {
		*c = cell{}
	}
	m.used = m.used[:0]
}
