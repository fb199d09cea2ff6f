package monitorcore

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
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
		writeGoroutines(&text, "blocked", l.blocked)
		writeGoroutines(&text, "waiting", l.waiting)
		text.WriteByte('\n')
	}
	for _, cycle := range deadlocks(locks) {
		text.WriteString("deadlock:\n")
		for _, edge := range cycle {
			fmt.Fprintf(&text, "\tgoroutine %d is blocked on %s, %s\n", edge.waiter.goroutine, edge.lock.name(), edge.lock.holder())
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func writeGoroutines(text *strings.Builder, label string, waiters []sighting) {
	if len(waiters) == 0 {
		return
	}
	fmt.Fprintf(text, "; %s:", label)
	for _, w := range waiters {
		fmt.Fprintf(text, " %d", w.goroutine)
	}
}

// sighting identifies one wait of one goroutine.
type sighting struct {
	goroutine int64
	waiter    *waiter
	use       uint64
}

func sight(list *waiterList) (seen []sighting) {
	for w := list.first; w != nil; w = w.next {
		seen = append(seen, sighting{w.goroutine, w, w.uses})
	}
	return seen
}

// contendedLock is a copy of one monitor's queues.
type contendedLock struct {
	monitor          *monitor
	mark             uint64
	blocked, waiting []sighting
}

func (l *contendedLock) name() string {
	names := [...]string{kindBin: "map bin", kindMonitor: "Monitor", kindBarging: "ReentrantLock", kindFair: "fair ReentrantLock"}
	return fmt.Sprintf("%s %p", names[l.monitor.kind], l.monitor.word)
}

func (l *contendedLock) owner() int64 {
	if l.monitor.kind == kindBin {
		return 0
	}
	return ownerOf(l.mark)
}

func (l *contendedLock) holder() string {
	switch {
	case l.owner() != 0:
		return fmt.Sprintf("held by goroutine %d", l.owner())
	case l.mark&MarkHeld != 0:
		return "held"
	default:
		return "free"
	}
}

func contendedLocks() []*contendedLock {
	var locks []*contendedLock
	for _, m := range allMonitors() {
		m.mu.Lock()
		m.drain()
		l := &contendedLock{m, m.word.Load(), sight(&m.entries), sight(&m.waitSet.waiters)}
		for _, set := range m.conditions {
			l.waiting = append(l.waiting, sight(&set.waiters)...)
		}
		m.mu.Unlock()
		if len(l.blocked)+len(l.waiting) > 0 {
			locks = append(locks, l)
		}
	}
	slices.SortFunc(locks, func(a, b *contendedLock) int {
		return cmp.Compare(addressOf(a.monitor.word), addressOf(b.monitor.word))
	})
	return locks
}

// blockage is one edge of the graph of who waits for whom.
type blockage struct {
	waiter sighting
	lock   *contendedLock
}

// deadlocks finds the cycles. A goroutine is blocked on at most one lock, so
// each walk has one way to go.
func deadlocks(locks []*contendedLock) [][]blockage {
	edges := map[int64]blockage{}
	for _, l := range locks {
		for _, w := range l.blocked {
			if w.goroutine != l.owner() { // a winner leaves the queue a moment later
				edges[w.goroutine] = blockage{w, l}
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
		start := slices.IndexFunc(walk, func(b blockage) bool { return b.waiter.goroutine == id })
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
		if ownerOf(edge.lock.monitor.word.Load()) != edge.lock.owner() {
			return false
		}
	}
	return !slices.ContainsFunc(cycle, func(edge blockage) bool {
		m := edge.lock.monitor
		m.mu.Lock()
		defer m.mu.Unlock()
		return !slices.Contains(sight(&m.entries), edge.waiter)
	})
}
