package history

import (
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// drawLegal runs calls one by one on a plain variable, and then stretches each
// over its neighbours.
func drawLegal(t *rapid.T) History {
	var h History
	var held State
	for i := range int64(rapid.IntRange(1, 25).Draw(t, "calls")) {
		c := Call{
			Method: Method(rapid.IntRange(0, int(Clear)).Draw(t, "method")),
			Old:    rapid.IntRange(0, 3).Draw(t, "old"),
			New:    rapid.IntRange(0, 3).Draw(t, "new"),
			Start:  2*(i-rapid.Int64Range(0, 2).Draw(t, "early")) - 1,
			End:    2 * (i + rapid.Int64Range(0, 2).Draw(t, "late")),
		}
		switch c.Method {
		case Load, Range, LoadAndDelete, Swap, LoadOrStore, LoadOrCompute:
			c.Got, c.OK = held.Value, held.Present
		case CompareAndSwap, CompareAndDelete:
			c.OK = held.Present && held.Value == c.Old
		}
		switch m := c.Method; {
		case m == Merge && held.Present:
			c.Got, held.Value = held.Value-c.New, held.Value-c.New
		case m == Merge, (m == LoadOrStore || m == LoadOrCompute) && !c.OK:
			c.Got, held = c.New, State{c.New, true}
		case m == Store, m == Swap, m == CompareAndSwap && c.OK:
			held = State{c.New, true}
		case m == Delete, m == Clear, m == LoadAndDelete, m == CompareAndDelete && c.OK:
			held = State{}
		}
		h.Calls = append(h.Calls, c)
	}
	return h
}

func TestEveryCutOfALegalHistoryIsLegal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawLegal(t)
		require.Equal(t, porcupine.Ok, h.Check(time.Minute))
		for i := range h.Calls {
			to := rapid.IntRange(i+1, len(h.Calls)).Draw(t, "to")
			require.Equal(t, porcupine.Ok, h.without(i, to).Check(time.Minute))
			if rest, ok := h.after(i); ok {
				require.Equal(t, porcupine.Ok, rest.Check(time.Minute))
			}
		}
	})
}

func inSequence(calls ...Call) History {
	for i := range calls {
		calls[i].Start, calls[i].End = int64(2*i+1), int64(2*i+2)
	}
	return History{Calls: calls}
}

func TestStaleReadShrinksToTheWriteThatItMissed(t *testing.T) {
	var calls []Call
	for value := 1; value <= 100; value++ {
		calls = append(calls, Call{Method: Store, New: value}, Call{Method: Load, Got: value, OK: true})
	}
	calls[101].Got = 50
	h := inSequence(calls...)
	require.Equal(t, porcupine.Illegal, h.Check(time.Minute))
	assert.Equal(t, ""+
		"  goroutine 0  []      Store(0, 50)\n"+
		"  goroutine 0    []    Store(0, 51)\n"+
		"  goroutine 0      []  Load(0) = 50, true\n", h.Shrink(time.Minute).String())
}

func TestLongChainOfSwapsShrinks(t *testing.T) {
	calls := []Call{{Method: Store}}
	for value := range 100 {
		calls = append(calls, Call{Method: Swap, New: value + 1, Got: value, OK: true})
	}
	calls[70].Got--
	h := inSequence(calls...)
	require.Equal(t, porcupine.Illegal, h.Check(time.Minute))
	assert.Len(t, h.Shrink(time.Minute).Calls, 2)
}

func TestMissMustReturnZero(t *testing.T) {
	assert.Equal(t, porcupine.Illegal, inSequence(Call{Method: Swap, New: 5, Got: 5}).Check(time.Minute))
}

func TestLongHistoryIsCutShortInPrint(t *testing.T) {
	text := inSequence(make([]Call, 100)...).String()
	assert.Equal(t, maxRows+1, strings.Count(text, "\n"))
	assert.Contains(t, text, "and 70 more calls")
}
