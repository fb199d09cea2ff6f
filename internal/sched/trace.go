package sched

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"text/tabwriter"
	"unsafe"
)

const (
	// A longer trace, which is usually a livelock's, loses its middle.
	traceHead, traceTail = 500, 60
	// framesShown reaches past a small accessor to the code that called it.
	framesShown = 3
)

type trace struct {
	lines     []traceLine
	positions [maxThreads]string // where each thread announced its next step
	names     map[uintptr]int    // addresses, numbered so that a replay prints the same
	pinned    []unsafe.Pointer   // keeps a numbered address from being reused
}

type traceLine struct{ thread, operation, position string }

// Note adds text to the trace, beside the calling thread's latest step.
func Note(format string, args ...any) {
	if Tracing() {
		lines := active.trace.lines
		lines[len(lines)-1].operation += " " + fmt.Sprintf(format, args...)
	}
}

// NotePointer is Note for a pointer, which the trace shows as a small number.
func NotePointer(p unsafe.Pointer) {
	if Tracing() {
		Note("= %s", active.trace.name(p))
	}
}

// Tracing reports whether a Note would be kept. Asking first saves the cost of
// its arguments in the runs that pass.
func Tracing() bool { return active != nil && active.trace != nil && active.current != nil }

func (tr *trace) name(p unsafe.Pointer) string {
	if p == nil {
		return "nil"
	}
	if tr.names[uintptr(p)] == 0 {
		tr.pinned = append(tr.pinned, p)
		tr.names[uintptr(p)] = len(tr.pinned)
	}
	return fmt.Sprintf("@%d", tr.names[uintptr(p)])
}

// locate notes the calling thread's place in the code under test.
func (tr *trace) locate(t *thread) {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	var places []string
	for more := true; more && len(places) < framesShown; {
		var frame runtime.Frame
		frame, more = frames.Next()
		pkg, _, _ := strings.Cut(path.Base(strings.Split(frame.Function, "[")[0]), ".")
		if pkg != "sched" && pkg != "seam" && pkg != "iter" && pkg != "runtime" {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line))
		}
	}
	tr.positions[t.index] = strings.Join(places, " < ")
}

func (tr *trace) record(t *thread) {
	operation := t.next.label
	if t.next.addr != nil {
		operation += " " + tr.name(t.next.addr)
	}
	tr.lines = append(tr.lines, traceLine{t.name, operation, tr.positions[t.index]})
}

func (tr *trace) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for i, line := range tr.lines {
		switch {
		case i < traceHead || i >= len(tr.lines)-traceTail:
			fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", i+1, line.thread, line.operation, line.position)
		case i == traceHead:
			fmt.Fprint(w, "...\t\t\t\n")
		}
	}
	w.Flush()
	return b.String()
}
