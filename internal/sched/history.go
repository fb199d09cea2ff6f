package sched

import (
	"math/bits"
	"unsafe"
)

// Two schedules that differ only in the order of unrelated steps reach the same
// state, and an exhaustive search need go on from just one. To recognise them,
// each thread keeps a history: a digest of which write each of its steps saw.
// A write is named by its thread's history, so no address enters a digest, and
// it sees the write before it, so the histories fix the contents of memory too.

// granule is the size of the smallest atomic, so that no two share one.
const granule = 4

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
	for offset := uintptr(0); offset < t.next.size; offset += granule {
		seen = mix(seen, r.writers.find(unsafe.Add(t.next.addr, offset)).writer)
	}
	return mix(t.history, seen)
}

// writerTable holds the last write to each granule. It is open-addressed
// because a built-in map would double the cost of a step.
type writerTable struct {
	cells [1 << writerBits]writerCell
	used  []*writerCell
}

const writerBits = 13

type writerCell struct {
	addr   unsafe.Pointer // keeps the memory from being reused within the run
	writer uint64
}

// find returns addr's cell, or the empty one where it belongs.
func (w *writerTable) find(addr unsafe.Pointer) *writerCell {
	key := uintptr(addr) / granule
	for i := uint64(key) * 0x9e3779b97f4a7c15 >> (64 - writerBits); ; i++ {
		cell := &w.cells[i%uint64(len(w.cells))]
		if cell.addr == nil || uintptr(cell.addr)/granule == key {
			return cell
		}
	}
}

func (w *writerTable) set(addr unsafe.Pointer, writer uint64) {
	cell := w.find(addr)
	if cell.addr == nil {
		if len(w.used) == len(w.cells)-1 {
			panic("sched: the scenario writes too much shared memory")
		}
		cell.addr = addr
		w.used = append(w.used, cell)
	}
	cell.writer = writer
}

func (w *writerTable) clear() {
	for _, cell := range w.used {
		*cell = writerCell{}
	}
	w.used = w.used[:0]
}
