package history

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/anishathalye/porcupine"
)

// A History is the calls made on one key.
type History struct {
	Initial State
	Calls   []Call
}

// Check sorts the calls by their start and decides whether they are
// linearizable. The result is porcupine.Unknown if that takes too long.
func (h History) Check(limit time.Duration) porcupine.CheckResult {
	slices.SortFunc(h.Calls, func(a, b Call) int { return cmp.Compare(a.Start, b.Start) })
	if h.legalInOrder() {
		return porcupine.Ok
	}
	return porcupine.CheckOperationsTimeout(h.model(), h.operations(), limit)
}

// legalInOrder spares most keys of a large map the search: the order of starts
// respects real time, so it is a linearization if its results are right.
func (h History) legalInOrder() bool {
	state, legal := h.Initial, true
	for i := 0; legal && i < len(h.Calls); i++ {
		state, legal = h.Calls[i].apply(state)
	}
	return legal
}

func (h History) model() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return h.Initial },
		Step: func(state, call, _ any) (bool, any) {
			next, legal := call.(*Call).apply(state.(State))
			if !legal || next == state.(State) {
				return legal, state
			}
			return true, next
		},
		DescribeOperation: func(call, _ any) string { return call.(*Call).String() },
	}
}

func (h History) operations() []porcupine.Operation {
	operations := make([]porcupine.Operation, len(h.Calls))
	for i := range h.Calls {
		call := &h.Calls[i]
		operations[i] = porcupine.Operation{ClientId: int(call.Goroutine), Input: call, Call: call.Start, Return: call.End}
	}
	return operations
}

// renumbered returns a copy whose clock counts 1, 2, 3 over the calls' starts
// and ends.
func (h History) renumbered() History {
	var times []int64
	for _, call := range h.Calls {
		times = append(times, call.Start, call.End)
	}
	slices.Sort(times)
	rank := func(t int64) int64 {
		i, _ := slices.BinarySearch(times, t)
		return int64(i + 1)
	}
	h = h.Clone()
	for i := range h.Calls {
		call := &h.Calls[i]
		call.Start, call.End = rank(call.Start), rank(call.End)
	}
	return h
}

// WriteTimeline writes porcupine's interactive HTML page for the history.
func (h History) WriteTimeline(w io.Writer, limit time.Duration) error {
	h = h.renumbered()
	operations := h.operations()
	// Calls from a Range callback overlap their Range, so they get rows below
	// those of the goroutines.
	rows := 0
	for _, operation := range operations {
		rows = max(rows, operation.ClientId+1)
	}
	for i, call := range h.Calls {
		if call.InRange {
			operations[i].ClientId += rows
		}
	}
	_, info := porcupine.CheckOperationsVerbose(h.model(), operations, limit)
	return porcupine.Visualize(h.model(), info, w)
}

// maxRows bounds the table of a history that would not shrink.
const maxRows = 30

// String draws the calls as a table, with a bar for the span of each.
func (h History) String() string {
	h = h.renumbered()
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, call := range h.Calls[:min(len(h.Calls), maxRows)] {
		start, end := int(call.Start), min(int(call.End), 2*maxRows+1)
		bar := strings.Repeat(" ", start-1) + "[" + strings.Repeat("-", max(0, end-start-1)) + "]"
		fmt.Fprintf(table, "  goroutine %d\t%s\t%v", call.Goroutine, bar, &call)
		if call.InRange {
			fmt.Fprint(table, ", from a Range callback")
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	if len(h.Calls) > maxRows {
		fmt.Fprintf(&out, "  and %d more calls\n", len(h.Calls)-maxRows)
	}
	return out.String()
}

// Clone returns a history that shares no memory with h.
func (h History) Clone() History { return History{h.Initial, slices.Clone(h.Calls)} }
