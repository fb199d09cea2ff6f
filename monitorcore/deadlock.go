package monitorcore

import (
	"fmt"
	"maps"
	"slices"

	"github.com/concurrent/concurrent/internal/waits"
)

// edge says that one goroutine cannot go on before another does.
type edge struct {
	waiter, holder int64
	describe       func() string
	// stillHolds and stillWaits look again at its two ends.
	stillHolds, stillWaits func() bool
}

// edges returns an edge from each blocked goroutine to the lock's owner, and
// from an owner that waits for readers to each of those.
func (l *contendedLock) edges() (edges []edge) {
	for _, w := range l.blocked {
		add := func(holder int64, relation string, stillHolds func() bool) {
			describe := func() string {
				return fmt.Sprintf("goroutine %d is blocked on %s, %s goroutine %d", w.Goroutine, l.name, relation, holder)
			}
			edges = append(edges, edge{w.Goroutine, holder, describe, stillHolds, func() bool { return w.stillBlocks(w.Sighting) }})
		}
		// A winner leaves the queue a moment after it has the lock, as owner or reader.
		stillOwned := func() bool {
			return ownerOf(l.word.Load()) == l.owner && (l.readers == nil || !l.readers.has(w.Goroutine))
		}
		switch {
		case l.owner == 0:
		case w.Goroutine != l.owner && l.draining:
			add(l.owner, "behind", stillOwned)
		case w.Goroutine != l.owner:
			add(l.owner, "held by", stillOwned)
		case l.draining:
			for _, reader := range l.readBy {
				// A queued goroutine is among the readers only while it makes a try.
				if !slices.ContainsFunc(l.blocked, func(q queued) bool { return q.Goroutine == reader }) {
					add(reader, "read by", func() bool { return l.readers.has(reader) })
				}
			}
		}
	}
	return edges
}

func mapEdge(wait waits.Edge) edge {
	unchanged := func() bool { return slices.ContainsFunc(waits.Snapshot(), wait.Same) }
	return edge{wait.Goroutine, wait.Holder, wait.String, unchanged, unchanged}
}

// deadlocks finds cycles by a depth-first search. A writer needs all of its
// readers to leave, so a cycle through any one of them is a deadlock.
func deadlocks(locks []*contendedLock, mapWaits []waits.Edge) (cycles [][]edge) {
	from := map[int64][]edge{}
	for _, l := range locks {
		for _, e := range l.edges() {
			from[e.waiter] = append(from[e.waiter], e)
		}
	}
	for _, wait := range mapWaits {
		from[wait.Goroutine] = append(from[wait.Goroutine], mapEdge(wait))
	}

	var path []edge
	placeInPath := map[int64]int{}
	var visit func(id int64)
	visit = func(id int64) {
		if start, onPath := placeInPath[id]; onPath {
			if cycle := path[start:]; stillDeadlocked(cycle) {
				cycles = append(cycles, slices.Clone(cycle))
			}
			return
		}
		edges := from[id]
		delete(from, id)
		placeInPath[id] = len(path)
		for _, e := range edges {
			path = append(path, e)
			visit(e.holder)
			path = path[:len(path)-1]
		}
		delete(placeInPath, id)
	}
	for _, id := range slices.Sorted(maps.Keys(from)) {
		visit(id)
	}
	return cycles
}

// stillDeadlocked rules out a cycle pieced together from different moments. It
// checks the holders, then that each waiter still waits. A waiting goroutine
// releases nothing, so all the edges held at once.
func stillDeadlocked(cycle []edge) bool {
	return !slices.ContainsFunc(cycle, func(e edge) bool { return !e.stillHolds() }) &&
		!slices.ContainsFunc(cycle, func(e edge) bool { return !e.stillWaits() })
}
