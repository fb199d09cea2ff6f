package monitorcore

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/concurrent/concurrent/internal/monitor"
)

// Dump writes a line for each lock in the process that a goroutine waits for,
// with its owner and its blocked and waiting goroutines, and then each
// deadlock among them, except through a map bin, whose owner is unknown. Locks
// are named by their address, and goroutines by their id in a stack trace.
//
// Dump stops nobody, so a busy lock may have moved on. But a deadlock that it
// names did exist, and only a context can end it.
func Dump(w io.Writer) error {
	locks := contendedLocks()
	var text strings.Builder
	fmt.Fprintf(&text, "contended locks: %d\n", len(locks))
	for _, l := range locks {
		fmt.Fprintf(&text, "%s: %s", l.name(), l.holder())
		writeGoroutines(&text, "blocked", l.Blocked)
		writeGoroutines(&text, "waiting", l.Waiting)
		text.WriteByte('\n')
	}
	for _, cycle := range deadlocks(locks) {
		text.WriteString("deadlock:\n")
		for _, edge := range cycle {
			fmt.Fprintf(&text, "\tgoroutine %d is blocked on %s, %s\n", edge.waiter.Goroutine, edge.lock.name(), edge.lock.holder())
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func writeGoroutines(text *strings.Builder, label string, waiters []monitor.Sighting) {
	if len(waiters) == 0 {
		return
	}
	fmt.Fprintf(text, "; %s:", label)
	for _, w := range waiters {
		fmt.Fprintf(text, " %d", w.Goroutine)
	}
}

// contendedLock is a copy of one monitor's queues.
type contendedLock struct{ *monitor.Queues }

func (l *contendedLock) name() string {
	names := [...]string{monitor.KindBin: "map bin", monitor.KindMonitor: "Monitor", monitor.KindBarging: "ReentrantLock", monitor.KindFair: "fair ReentrantLock"}
	return fmt.Sprintf("%s %p", names[l.Kind], l.Word)
}

func (l *contendedLock) owner() int64 {
	if l.Kind == monitor.KindBin {
		return 0
	}
	return ownerOf(l.Mark)
}

func (l *contendedLock) holder() string {
	switch {
	case l.owner() != 0:
		return fmt.Sprintf("held by goroutine %d", l.owner())
	case l.Mark&monitor.MarkHeld != 0:
		return "held"
	default:
		return "free"
	}
}

func contendedLocks() []*contendedLock {
	var locks []*contendedLock
	for _, q := range monitor.Contended() {
		locks = append(locks, &contendedLock{q})
	}
	return locks
}

// blockage is one edge of the graph of who waits for whom.
type blockage struct {
	waiter monitor.Sighting
	lock   *contendedLock
}

// deadlocks finds the cycles. A goroutine is blocked on at most one lock, so
// each walk has one way to go.
func deadlocks(locks []*contendedLock) [][]blockage {
	edges := map[int64]blockage{}
	for _, l := range locks {
		for _, w := range l.Blocked {
			if w.Goroutine != l.owner() { // a winner leaves the queue a moment later
				edges[w.Goroutine] = blockage{w, l}
			}
		}
	}
	var cycles [][]blockage
	for _, id := range slices.Sorted(maps.Keys(edges)) {
		var walk []blockage
		for edge, ok := edges[id]; ok; edge, ok = edges[id] {
			delete(edges, id)
			walk = append(walk, edge)
			id = edge.lock.owner()
		}
		start := slices.IndexFunc(walk, func(b blockage) bool { return b.waiter.Goroutine == id })
		if start >= 0 && stillDeadlocked(walk[start:]) {
			cycles = append(cycles, walk[start:])
		}
	}
	return cycles
}

// stillDeadlocked rules out a cycle pieced together from different moments. It
// checks the owners, then that each waiter is still queued. A queued goroutine
// releases nothing, so all the edges held at once.
func stillDeadlocked(cycle []blockage) bool {
	for _, edge := range cycle {
		if ownerOf(edge.lock.Word.Load()) != edge.lock.owner() {
			return false
		}
	}
	return !slices.ContainsFunc(cycle, func(edge blockage) bool {
		return !edge.lock.StillBlocks(edge.waiter)
	})
}
