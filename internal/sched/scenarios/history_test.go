//go:build chm_sched

package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/internal/sched"
)

// Stored values are positive, which leaves these to mean something else.
const (
	absent    = 0
	anything  = -1 // as event.saw: the operation does not tell
	unchanged = -1 // as event.left: the operation only looked
	everyKey  = -1 // as event.key: a Clear
)

// contents is a whole map: the value of each key.
type contents [keyLimit]int16

// event is what one operation did to one key, at some instant of its span.
// Iteration and the bulk operations promise that much for each key.
type event struct {
	span      sched.Span
	operation string
	key       int
	saw, left int16
	// sawOther turns saw round: a failed comparison saw anything else.
	sawOther bool
	// A loader is running from the step of its claim. A write of its key that
	// begins later either waits for it or detaches it, and so comes after it. That
	// is more than linearizability, under which a stale value could outlive a Delete.
	claim       *sched.Span
	followsLoad bool
}

func (e *event) precedes(other *event) bool {
	return e.span.Before(other.span) ||
		e.claim != nil && other.followsLoad && (other.key == e.key || other.key == everyKey) && e.claim.Before(other.span)
}

func (e *event) fits(c *contents) bool {
	return e.saw == anything || (c[e.key] == e.saw) != e.sawOther
}

type history []event

// linearizable reports whether the events can be put in an order that keeps to
// their spans and leads a sequential map from start to end.
func (h history) linearizable(start, end *contents) bool {
	if slices.ContainsFunc(h, func(e event) bool { return e.key == everyKey }) {
		return h.extend(make([]bool, len(h)), *start, end)
	}
	// Without a Clear the keys are independent. Taken together, a few sweeps of a
	// few keys could be ordered in too many ways to try.
	now := *start
	for rest := slices.Clone(h); len(rest) > 0; {
		key, count := rest[0].key, 0
		for i := range rest {
			if rest[i].key == key {
				rest[i], rest[count] = rest[count], rest[i]
				count++
			}
		}
		next := now
		if next[key] = end[key]; !rest[:count].extend(make([]bool, count), now, &next) {
			return false
		}
		now, rest = next, rest[count:]
	}
	return now == *end
}

// extend tries to finish an order that has placed some events and reached now.
// It leaves placed as it found it.
func (h history) extend(placed []bool, now contents, end *contents) bool {
	// An event that only looks spoils nothing, so it needs no second try.
	for i := range h {
		if e := &h[i]; !placed[i] && e.left == unchanged && e.fits(&now) && h.due(placed, e) {
			return h.place(placed, i, now, end)
		}
	}
	complete := true
	for i := range h {
		complete = complete && placed[i]
		if e := &h[i]; !placed[i] && e.fits(&now) && h.due(placed, e) && h.place(placed, i, now, end) {
			return true
		}
	}
	return complete && now == *end
}

func (h history) place(placed []bool, i int, now contents, end *contents) bool {
	switch e := &h[i]; {
	case e.key == everyKey:
		now = contents{}
	case e.left != unchanged:
		now[e.key] = e.left
	}
	placed[i] = true
	ok := h.extend(placed, now, end)
	placed[i] = false
	return ok
}

// due reports whether all that precedes e has been placed.
func (h history) due(placed []bool, e *event) bool {
	for i := range h {
		if !placed[i] && h[i].precedes(e) {
			return false
		}
	}
	return true
}

func (h history) String() string {
	var b strings.Builder
	for _, e := range h {
		fmt.Fprintf(&b, "  steps %d-%d: %s", e.span.First+1, e.span.Last+1, e.operation)
		if e.key != everyKey {
			fmt.Fprintf(&b, " key %#02x", e.key)
		}
		if e.sawOther {
			fmt.Fprintf(&b, ", did not see %d", e.saw)
		} else if e.saw != anything {
			fmt.Fprintf(&b, ", saw %d", e.saw)
		}
		if e.left != unchanged {
			fmt.Fprintf(&b, ", left %d", e.left)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func (c contents) String() string {
	var entries []string
	for key, value := range c {
		if value != absent {
			entries = append(entries, fmt.Sprintf("%#02x:%d", key, value))
		}
	}
	return fmt.Sprint(entries)
}

func TestHistoryCheckTellsGoodFromBad(t *testing.T) {
	at := func(first, last, key int, saw, left int16) event {
		return event{span: sched.Span{First: first, Last: last}, key: key, saw: saw, left: left}
	}
	for name, c := range map[string]struct {
		history history
		end     contents
		want    bool
	}{
		"old value beside a store":   {history{at(0, 5, 0, anything, 2), at(3, 4, 0, 1, unchanged)}, contents{2}, true},
		"old value after a store":    {history{at(0, 2, 0, anything, 2), at(3, 4, 0, 1, unchanged)}, contents{2}, false},
		"new value, then old":        {history{at(0, 9, 0, 1, 2), at(1, 2, 0, 2, unchanged), at(3, 4, 0, 1, unchanged)}, contents{2}, false},
		"two swaps of one value":     {history{at(0, 5, 0, 1, 2), at(0, 5, 0, 1, 3)}, contents{3}, false},
		"change of an unwritten key": {history{at(0, 5, 1, anything, 2)}, contents{3, 2}, false},
		"store lost":                 {history{at(0, 5, 1, anything, 2)}, contents{1}, false},
		"store beside a Clear":       {history{at(0, 5, 1, anything, 2), at(1, 2, everyKey, anything, absent)}, contents{1: 2}, true},
		"entry outlives a Clear":     {history{at(1, 2, everyKey, anything, absent)}, contents{1}, false},
	} {
		assert.Equal(t, c.want, c.history.linearizable(&contents{1}, &c.end), name)
	}
}
