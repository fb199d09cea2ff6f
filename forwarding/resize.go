package forwarding

import (
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

var (
	deferredUnit = testmode.NewPath("forwarding: busy bin deferred")
	retriedUnit  = testmode.NewPath("forwarding: deferred bin retried")
	lostStart    = testmode.NewPath("forwarding: lost the race to begin")
)

// Resize describes the move from one table to its successor. The work is
// counted in units, one for each bin of the smaller table: unit i is bin i of
// the smaller table, with every bin of the larger whose index ends in i.
//
// At any time an unfinished unit is in exactly one place: beyond the cursor, with
// the helper that claimed it, or on the retry list. Only its helper counts it
// as done, so exactly one helper sees the count reach units.
type Resize[H, S any] struct {
	Node[H, S]
	units  int
	stride int

	cursor seam.Int64 // units claimed
	done   seam.Int64 // units moved
	retry  seam.Pointer[span]
}

// span is a run of units that a helper gave back.
type span struct {
	from, to int
	next     *span
}

// Begin begins to move t to the table that successor makes, which has that many
// bins, stride units at a time. It returns nil if a resize of t has already begun.
// Call it only on a table that is complete: the first, or one whose predecessor's
// resize has finished.
func (t *Table[H, S]) Begin(bins, stride int, successor func() *Table[H, S]) *Resize[H, S] {
	if bins < 1 || stride < 1 {
		panic("forwarding: a resize needs at least one bin and a stride of at least one")
	}
	r := &Resize[H, S]{units: min(bins, t.Len()), stride: stride}
	// Win first and allocate second, so that racing writers do not each build a
	// table. Nobody helps until Next is set, so no bin is forwarded to nowhere.
	if !t.resize.CompareAndSwap(nil, r) {
		lostStart.Hit()
		return nil
	}
	r.next.Store(successor())
	return r
}

// End cuts the link to the successor. It is for the helper that finished, once
// the client's current table is no longer the old one.
func (r *Resize[H, S]) End() { r.next.Store(nil) }

// Deferred reports whether any unit has been given back and not yet claimed again.
func (r *Resize[H, S]) Deferred() bool { return r.retry.Load() != nil }

// Help moves at most one stride, for a caller that Next has given the successor.
// It calls move for each unit. Move must not wait for a lock: it returns false
// for a busy unit, which a later Help tries again, as it does the rest of the
// stride if move panics.
//
// Help reports how many units it moved, and whether they were the last.
func (r *Resize[H, S]) Help(move func(unit int) bool) (moved int, finished bool) {
	unit, end := r.claim()
	if unit == end {
		return 0, false
	}
	defer func() {
		if unit < end {
			r.giveBack(&span{from: unit, to: end})
		}
		// After a panic a unit is left, so no finish goes unreported.
		finished = moved > 0 && r.done.Add(int64(moved)) == int64(r.units)
	}()
	for ; unit < end; unit++ {
		if move(unit) {
			moved++
		} else {
			deferredUnit.Hit()
			r.giveBack(&span{from: unit, to: unit + 1})
		}
	}
	return moved, false
}

// claim takes a fresh stride or, when none is left, a span from the retry list.
func (r *Resize[H, S]) claim() (from, to int) {
	if r.cursor.Load() < int64(r.units) {
		if start := r.cursor.Add(int64(r.stride)) - int64(r.stride); start < int64(r.units) {
			return int(start), min(int(start)+r.stride, r.units)
		}
	}
	for {
		// A span is pushed once and never reused, so an unchanged top has an
		// unchanged successor.
		top := r.retry.Load()
		if top == nil {
			return 0, 0
		}
		if r.retry.CompareAndSwap(top, top.next) {
			retriedUnit.Hit()
			return top.from, top.to
		}
	}
}

// giveBack pushes s on the retry list. A unit that stays busy hides those
// below it, but the resize cannot finish without it anyway.
func (r *Resize[H, S]) giveBack(s *span) {
	for {
		s.next = r.retry.Load()
		if r.retry.CompareAndSwap(s.next, s) {
			return
		}
	}
}
