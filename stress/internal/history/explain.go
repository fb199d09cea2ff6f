package history

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Explain says in words which rule an illegal history breaks. It tries the
// plainest kinds of fault first. Each is proof on its own, so the words are
// true even of a history with several faults.
func (h History) Explain() string {
	for _, explain := range []func(c *Call) string{breach, h.staleResult, h.doubleTake, h.stepBack} {
		for i := range h.Calls {
			if words := explain(&h.Calls[i]); words != "" {
				return words
			}
		}
	}
	var names []string
	for _, call := range h.Calls {
		if !slices.Contains(names, call.Method.String()) {
			names = append(names, call.Method.String())
		}
	}
	return fmt.Sprintf("calls of %s on key %d overlapped, and did not each take effect at one moment: no order of them gives their results",
		strings.Join(names, ", "), h.Calls[0].Key)
}

// breach finds a result that no state of the key can excuse.
func breach(c *Call) string {
	switch c.Method {
	case RangeRepeat:
		return fmt.Sprintf("one Range visited key %d twice", c.Key)
	case RangeOverrun:
		return "Range went on after its callback returned false"
	case LoadOrStore, LoadOrCompute:
		if !c.OK && c.Got != c.New {
			return fmt.Sprintf("%v said that it stored %d for key %d, but returned %d", c.Method, c.New, c.Key, c.Got)
		}
	}
	if c.IsDirtyMiss() {
		return fmt.Sprintf("%v did not find key %d, but returned %d and not the zero value", c.Method, c.Key, c.Got)
	}
	return ""
}

// A write is a state that the key was given at some moment from start to end.
type write struct {
	State
	start, end int64
	by         *Call // nil for the initial state
}

func (h History) writes() []write {
	all := []write{{h.Initial, math.MinInt64, math.MinInt64 + 1, nil}}
	for i := range h.Calls {
		if state, wrote := h.Calls[i].Wrote(); wrote {
			all = append(all, write{state, h.Calls[i].Start, h.Calls[i].End, &h.Calls[i]})
		}
	}
	return all
}

// sources returns the other calls' writes that agree with c's results and began in time.
func (h History) sources(c *Call) []write {
	return slices.DeleteFunc(h.writes(), func(w write) bool { return w.by == c || w.start > c.End || !c.accepts(w.State) })
}

func allEndBefore(writes []write, moment int64) bool {
	return !slices.ContainsFunc(writes, func(w write) bool { return w.end > moment })
}

// staleResult finds a call that agrees only with states that were replaced before it began.
func (h History) staleResult(c *Call) string {
	if c.blind() {
		return ""
	}
	var last write
	for i, w := range h.writes() {
		if i == 0 || w.end < c.Start && w.start > last.start {
			last = w
		}
	}
	sources := h.sources(c)
	if !allEndBefore(sources, last.start) {
		return ""
	}
	value, saw := c.Saw()
	switch {
	case saw && len(sources) == 0:
		return fmt.Sprintf("%v found %d for key %d, a value that had not been stored for it", c.Method, value, c.Key)
	case saw && !last.Present && last.by.Method == Clear:
		return fmt.Sprintf("the map was cleared, and a later %v found key %d", c.Method, c.Key)
	case saw && !last.Present:
		return fmt.Sprintf("key %d was deleted, and a later %v found it", c.Key, c.Method)
	case saw:
		return fmt.Sprintf("key %d was overwritten with %d, and a later %v found the old value %d", c.Key, last.Value, c.Method, value)
	case c.Method == CompareAndSwap || c.Method == CompareAndDelete:
		return fmt.Sprintf("key %d held %d, and a later %v that expected that value failed", c.Key, c.Old, c.Method)
	case last.by != nil && last.by.Method != Store:
		return fmt.Sprintf("key %d was stored by %v and not deleted, but a later %v did not find it", c.Key, last.by.Method, c.Method)
	default:
		return fmt.Sprintf("key %d was stored and not deleted, but a later %v did not find it", c.Key, c.Method)
	}
}

// doubleTake finds two calls that each replaced what only one write had left.
func (h History) doubleTake(c *Call) string {
	source, ok := h.replaced(c)
	for i := 0; ok && i < len(h.Calls); i++ {
		other := &h.Calls[i]
		if same, ok := h.replaced(other); !ok || other == c || same != source {
			continue
		}
		both := fmt.Sprintf("%v and %v both", c.Method, other.Method)
		if c.Method == other.Method {
			both = fmt.Sprintf("two calls of %v both", c.Method)
		}
		if !source.Present {
			return fmt.Sprintf("%s found key %d absent and stored it, with no delete between them", both, c.Key)
		}
		return fmt.Sprintf("%s took the value %d from key %d, where it was stored only once", both, source.Value, c.Key)
	}
	return ""
}

// replaced returns the write that c must have read and replaced, if only one fits.
func (h History) replaced(c *Call) (write, bool) {
	if _, wrote := c.Wrote(); wrote && !c.blind() {
		if sources := h.sources(c); len(sources) == 1 {
			return sources[0], true
		}
	}
	return write{}, false
}

// stepBack finds a call that saw an older state than an earlier call had seen.
func (h History) stepBack(c *Call) string {
	if c.blind() {
		return ""
	}
	older := h.sources(c)
	for i := range h.Calls {
		earlier := &h.Calls[i]
		if earlier.blind() || earlier.End > c.Start {
			continue
		}
		if !slices.ContainsFunc(h.sources(earlier), func(newer write) bool { return !allEndBefore(older, newer.start) }) {
			return fmt.Sprintf("key %d went back in time: %v saw a change to it, and a later %v did not", c.Key, earlier.Method, c.Method)
		}
	}
	return ""
}
