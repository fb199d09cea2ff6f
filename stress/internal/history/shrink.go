package history

import (
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"
)

// Shrink returns a small part of a history that Check found illegal.
//
// Dropping calls at will would prove nothing: any legal history turns illegal
// without the write that a read saw. Each cut made here keeps a legal history
// legal, so what is left is evidence against the map on its own.
func (h History) Shrink(limit time.Duration) History {
	deadline := time.Now().Add(limit)
	try := func(smaller History) bool {
		left := time.Until(deadline)
		if left <= 0 || smaller.unexplained() > h.unexplained() || smaller.Check(left) != porcupine.Illegal {
			return false
		}
		h = smaller
		return true
	}
	for before := math.MaxInt; len(h.Calls) < before; {
		before = len(h.Calls)
		for size := (before + 1) / 2; size > 0; size /= 2 {
			for end := len(h.Calls); end > 0 && time.Now().Before(deadline); end = min(end-size, len(h.Calls)) {
				try(h.without(max(0, end-size), end))
			}
		}
		for i := len(h.Calls) - 1; i > 0; i-- {
			if rest, ok := h.after(i); ok && try(rest) {
				break
			}
		}
	}
	return h
}

// without drops Calls[from:to], and every call that may have seen a dropped
// write. In a linearization, the first call left after a dropped write is then
// a blind write, which is legal in any state.
func (h History) without(from, to int) History {
	dropped := make([]bool, len(h.Calls))
	var queue []int
	for i := from; i < to; i++ {
		dropped[i] = true
		queue = append(queue, i)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		write := &h.Calls[queue[0]]
		state, wrote := write.Wrote()
		if !wrote {
			continue
		}
		overwritten := int64(math.MaxInt64)
		for i := 0; i < len(h.Calls) && h.Calls[i].Start < overwritten; i++ {
			call := &h.Calls[i]
			if _, wrote := call.Wrote(); wrote && call.Start > write.End {
				overwritten = min(overwritten, call.End)
			}
			if !dropped[i] && call.End > write.Start && !call.blind() && call.accepts(state) {
				dropped[i] = true
				queue = append(queue, i)
			}
		}
	}
	rest := History{Initial: h.Initial}
	for i, call := range h.Calls {
		if !dropped[i] {
			rest.Calls = append(rest.Calls, call)
		}
	}
	return rest
}

// after returns the calls that follow Calls[i], starting from the state that
// it left. That state is certain only for a write that overlaps no other.
func (h History) after(i int) (History, bool) {
	write := &h.Calls[i]
	state, wrote := write.Wrote()
	if !wrote {
		return History{}, false
	}
	rest := History{Initial: state}
	for j, call := range h.Calls {
		if call.Start > write.End {
			rest.Calls = append(rest.Calls, call)
		} else if _, wrote := call.Wrote(); wrote && j != i && call.End > write.Start {
			return History{}, false
		}
	}
	return rest, true
}

// unexplained counts the calls that saw a value from nowhere. Shrink adds
// none, or a stale read would look like an invented one.
func (h History) unexplained() int {
	firstWritten := map[State]int64{h.Initial: math.MinInt64}
	for _, call := range slices.Backward(h.Calls) {
		if state, wrote := call.Wrote(); wrote && state != h.Initial {
			firstWritten[state] = call.Start
		}
	}
	count := 0
	for _, call := range h.Calls {
		value, saw := call.Saw()
		if start, written := firstWritten[State{value, true}]; saw && (!written || start > call.End) {
			count++
		}
	}
	return count
}
