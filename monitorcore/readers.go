package monitorcore

import (
	"maps"
	"math/bits"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
)

// readers records which goroutines hold a read lock, and how often.
//
// A reader takes a slot: a word with its id and its count of holds, or zero.
// There is one slot at first. When two readers overlap, a table follows in which
// each slot has a cache line to itself, and each goroutine two slots that it may
// take. Whoever finds both taken is counted in the overflow map. A goroutine may
// have holds in several of these places, and only it changes them.
type readers struct {
	table seam.Pointer[slotTable]
	only  seam.Uint64 // the slot that serves until there is a table

	overflowed seam.Bool // overflow is not empty
	mu         seam.Mutex
	overflow   map[int64]int // holds by goroutine; guarded by mu, and nil when empty
}

// slotTable has a length that is a power of two. It never changes.
type slotTable []paddedSlot

type paddedSlot struct {
	seam.Uint64
	_ [max(unsafe.Sizeof(cpu.CacheLinePad{}), 8) - 8]byte // wasm has no cache line
}

// holdBits is the width of a slot's count. The id is above it.
const holdBits = 16

func firstHold(id int64) uint64 { return uint64(id)<<holdBits | 1 }

func readerIn(slot uint64) int64 { return int64(slot >> holdBits) }

// home returns the slot that a goroutine tries first. Goroutines that were
// started together have consecutive ids, and so different homes.
func (r *readers) home(id int64) *seam.Uint64 {
	if t := r.table.Load(); t != nil {
		return &(*t)[int(id)&(len(*t)-1)].Uint64
	}
	return &r.only
}

// takeHome is add, if the goroutine's home is free.
func (r *readers) takeHome(id int64) bool { return r.home(id).CompareAndSwap(0, firstHold(id)) }

// leaveHome is remove, if the goroutine has exactly one hold at home.
func (r *readers) leaveHome(id int64) bool { return r.home(id).CompareAndSwap(firstHold(id), 0) }

// slotsOf returns every slot that may have holds of a goroutine. Its home comes
// first, so that a remove just after takeHome takes back that very hold.
func (r *readers) slotsOf(id int64) [3]*seam.Uint64 {
	t := r.table.Load()
	if t == nil {
		return [...]*seam.Uint64{&r.only, nil, nil}
	}
	mask := uint64(len(*t) - 1)
	return [...]*seam.Uint64{&(*t)[uint64(id)&mask].Uint64, &(*t)[monitor.Scatter(uintptr(id))>>32&mask].Uint64, &r.only}
}

// slotHeldBy returns a slot that has holds of a goroutine, or nil.
func (r *readers) slotHeldBy(id int64) *seam.Uint64 {
	for _, slot := range r.slotsOf(id) {
		if slot != nil && readerIn(slot.Load()) == id {
			return slot
		}
	}
	return nil
}

// add records a first hold.
func (r *readers) add(id int64) {
	take := func(slot *seam.Uint64) bool { return slot.Load() == 0 && slot.CompareAndSwap(0, firstHold(id)) }
	if r.table.Load() == nil {
		if take(&r.only) {
			return
		}
		pathSlotTable.Hit()
		t := make(slotTable, min(max(1<<bits.Len(uint(slotsPerProcessor*seam.Procs()-1)), minSlots), maxSlots))
		r.table.CompareAndSwap(nil, &t)
	}
	if slots := r.slotsOf(id); !take(slots[0]) && !take(slots[1]) {
		pathReaderOverflows.Hit()
		r.addToOverflow(id, 1)
	}
}

// addAgain records another hold if the goroutine has one, and reports whether it has.
//
// A writer may be scanning, so the new hold must not go to a free slot: the scan
// might have passed that, and reach the old slot only after its release. It
// joins an old hold, or goes to the overflow map, which a scan looks at last.
func (r *readers) addAgain(id int64) bool {
	slot := r.slotHeldBy(id)
	switch {
	case slot == nil && !r.inOverflow(id):
		return false
	case slot != nil && slot.Load()&(1<<holdBits-1) < maxSlotHolds:
		slot.Add(1)
	default:
		pathHoldsOverflow.Hit()
		r.addToOverflow(id, 1)
	}
	return true
}

// remove takes away one hold if the goroutine has one, and reports whether it had.
func (r *readers) remove(id int64) bool {
	slot := r.slotHeldBy(id)
	switch {
	case slot == nil && !r.inOverflow(id):
		return false
	case slot == nil:
		r.addToOverflow(id, -1)
	case slot.Load() == firstHold(id):
		slot.Add(-firstHold(id))
	default:
		slot.Add(^uint64(0))
	}
	return true
}

func (r *readers) has(id int64) bool { return r.slotHeldBy(id) != nil || r.inOverflow(id) }

func (r *readers) inOverflow(id int64) bool {
	if !r.overflowed.Load() {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.overflow[id] > 0
}

func (r *readers) addToOverflow(id int64, holds int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.overflow == nil {
		r.overflow = map[int64]int{}
		r.overflowed.Swap(true)
	}
	if r.overflow[id] += holds; r.overflow[id] == 0 {
		delete(r.overflow, id)
	}
	if len(r.overflow) == 0 {
		r.overflow = nil // a map never shrinks
		r.overflowed.Swap(false)
	}
}

// none reports false if any goroutine has a hold throughout the call.
func (r *readers) none() bool {
	taken := r.only.Load()
	if t := r.table.Load(); t != nil {
		for i, slots := 0, *t; i < len(slots); i++ {
			taken |= slots[i].Load()
		}
	}
	return taken == 0 && !r.overflowed.Load()
}

// all returns the ids of the readers, in order.
func (r *readers) all() []int64 {
	ids := []int64{readerIn(r.only.Load())}
	if t := r.table.Load(); t != nil {
		for i := range *t {
			ids = append(ids, readerIn((*t)[i].Load()))
		}
	}
	r.mu.Lock()
	ids = slices.AppendSeq(ids, maps.Keys(r.overflow))
	r.mu.Unlock()
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id int64) bool { return id == 0 })
}
