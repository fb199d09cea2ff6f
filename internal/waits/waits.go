// Package waits is the process-wide graph of goroutines that sleep until a load
// ends or a map's bin is free, and the one check for cycles among them.
//
// A goroutine waits for one thing at a time, and that thing has at most one
// holder: the goroutine that runs the loader, or a callback under the bin's
// lock. So every walk through the graph has one way to go. Only a goroutine that
// is about to sleep enters the graph; holders pay nothing.
//
// No cycle is missed. A goroutine becomes a holder while it is awake, enters
// the graph before it walks, and changes nothing that it holds until it has
// left. So the last member of a cycle to enter sees all the others.
package waits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

var (
	pathCycle   = testmode.NewPath("waits: refused a cycle")
	pathSkipped = testmode.NewPath("waits: an optional wait gave way")
)

// Wait is one goroutine's wait. Set the exported fields, call Begin, sleep, and
// call End. After that it may be zeroed and used again.
type Wait struct {
	// Holder holds the id of the goroutine that is in the way, or 0.
	Holder *seam.Uint64
	// Subject names what is awaited, as in "the load of key 7". String is
	// called with no lock held, perhaps after the wait has ended.
	Subject fmt.Stringer
	// Done, once closed, ends the wait. It may be nil. If it is not, Bubble must be
	// the waiter's, as no goroutine outside may touch a channel of a bubble.
	Done   <-chan struct{}
	Bubble seam.Bubble
	// GiveWay is set if the wait is optional. It is called, from any goroutine,
	// to end the wait in place of a panic, and reports whether it could. It
	// must neither block nor call this package.
	GiveWay func() bool

	goroutine  int64
	over       seam.Uint64
	listed     bool // it is among its bucket's others
	prev, next *Wait
	identity   *byte // made by the first Snapshot to see this wait, under its bucket's lock
}

// Begin enters the calling goroutine in the graph. If the wait would close a
// cycle, an optional wait of that cycle gives way, which may be this one.
// Failing that, Begin returns the cycle, and the caller must not sleep or call End.
func (w *Wait) Begin() Cycle {
	w.BeginUnchecked()
	if !w.mayCloseCycle() {
		return nil
	}
	return w.resolve()
}

// BeginUnchecked is Begin for something that has no holder yet.
func (w *Wait) BeginUnchecked() {
	w.goroutine, w.identity = seam.GoID(), nil
	bucketOf(w.goroutine).add(w)
}

// Release says that the waiter is free to go although Holder may not change.
// Its waker calls it, or the waker's own next wait could be taken for a cycle.
// It may come before Begin, and an atomic write must follow it.
func (w *Wait) Release() { seam.Publish(&w.over, 1) }

// End takes the calling goroutine out of the graph.
func (w *Wait) End() { bucketOf(w.goroutine).remove(w) }

// holder returns the goroutine that w waits for, or 0.
func (w *Wait) holder() int64 {
	if w == nil || w.over.Load() != 0 || w.cancelled() {
		return 0
	}
	return int64(w.Holder.Load())
}

func (w *Wait) cancelled() bool {
	return w.Done != nil && (w.Bubble == seam.NoBubble || w.Bubble.Same(seam.CurrentBubble())) && seam.Closed(w.Done)
}

// mayCloseCycle walks with one lock at a time, so it may piece a cycle together
// from different moments.
func (w *Wait) mayCloseCycle() bool {
	// A landmark that moves at each power of two ends a walk into the cycle
	// of others, which one of them is about to break.
	var landmark int64
	for id, steps := w.holder(), 1; id != 0 && id != landmark; steps++ {
		if id == w.goroutine {
			return true
		}
		if steps&(steps-1) == 0 {
			landmark = id
		}
		b := bucketOf(id)
		if b.empty() {
			break
		}
		b.lock()
		id = b.find(id).holder()
		b.unlock()
	}
	return false
}

// resolve walks again and keeps each bucket locked, so that no member can leave
// its wait. It breaks the cycle before it lets go, so only one member is refused.
func (w *Wait) resolve() Cycle {
	graph.resolving.Lock()
	defer graph.resolving.Unlock()
	var locked []*bucket
	defer func() {
		for _, b := range locked {
			b.unlock()
		}
	}()

	var members []*Wait
	for id := w.goroutine; len(members) == 0 || id != w.goroutine; {
		b := bucketOf(id)
		if !slices.Contains(locked, b) {
			b.lock()
			locked = append(locked, b)
		}
		member := b.find(id)
		if id = member.holder(); id == 0 || slices.Contains(members, member) {
			return nil
		}
		members = append(members, member)
	}

	// A holder that was read before its own bucket was locked may have let go
	// and begun another wait in between. Now none can.
	cycle := make(Cycle, len(members))
	for i, member := range members {
		cycle[i] = member.edge()
		if cycle[i].Holder != members[(i+1)%len(members)].goroutine {
			return nil
		}
	}
	for _, member := range members {
		if member.GiveWay != nil && member.GiveWay() {
			pathSkipped.Hit()
			member.over.Store(1)
			return nil
		}
	}
	pathCycle.Hit()
	bucketOf(w.goroutine).removeLocked(w)
	return cycle
}

// Edge is a copy of one wait.
type Edge struct {
	Goroutine int64
	Holder    int64        // 0 if no loader or callback is in the way
	Subject   fmt.Stringer // formats a user's key, so call it with no lock held
	identity  *byte
}

func (w *Wait) edge() Edge { return Edge{w.goroutine, w.holder(), w.Subject, w.identity} }

// Same reports whether two snapshots saw one wait, behind one holder.
func (e Edge) Same(other Edge) bool { return e.identity == other.identity && e.Holder == other.Holder }

// String returns a line such as "goroutine 7 waits for the load of key 1, held
// by goroutine 8".
func (e Edge) String() string {
	text := fmt.Sprintf("goroutine %d waits for %v", e.Goroutine, e.Subject)
	if e.Holder != 0 {
		text += fmt.Sprintf(", held by goroutine %d", e.Holder)
	}
	return text
}

// Cycle is a ring of waits, beginning with the one that would have closed it.
type Cycle []Edge

// Refuse panics, unless there is no cycle.
func (c Cycle) Refuse() {
	if c != nil {
		panic("chm: a loader or callback would deadlock: " + c.String())
	}
}

// String describes the cycle in one line.
func (c Cycle) String() string {
	lines := make([]string, len(c))
	for i, e := range c {
		lines[i] = e.String()
	}
	return strings.Join(lines, "; ")
}
