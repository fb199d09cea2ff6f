package monitorcore

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/concurrent/concurrent/internal/aqs"
	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/waits"
)

// Dump writes who waits for what in the process:
//
//   - each lock that a goroutine waits for, with its owner or its readers, and
//     its blocked and waiting goroutines;
//   - each goroutine that waits in a map of package chm, for a load or for a bin
//     that a callback holds;
//   - each deadlock among all those. A key of chm.Locks has no owner, and so is
//     listed, but is never part of one.
//
// Locks are named by their address, and goroutines by their id in a stack trace.
// Dump stops nobody, so a busy lock may have moved on. But a deadlock that it
// names did exist, and only a context can end it.
func Dump(w io.Writer) error {
	locks, mapWaits := contendedLocks(), waits.Snapshot()
	var text strings.Builder
	fmt.Fprintf(&text, "contended locks: %d\n", len(locks))
	for _, l := range locks {
		fmt.Fprintf(&text, "%s: %s%s%s\n", l.name, l.holders(), listOf("blocked", l.blocked), listOf("waiting", l.waiting))
	}
	if len(mapWaits) > 0 {
		fmt.Fprintf(&text, "waits in maps: %d\n", len(mapWaits))
	}
	for _, wait := range mapWaits {
		fmt.Fprintln(&text, wait)
	}
	for _, cycle := range deadlocks(locks, mapWaits) {
		text.WriteString("deadlock:\n")
		for _, edge := range cycle {
			fmt.Fprintf(&text, "\t%s\n", edge.describe())
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// contendedLock is a copy of the state and the queues of one lock.
type contendedLock struct {
	name    string
	address uintptr
	word    *seam.Uint64
	held    bool
	owner   int64 // 0 if it is free or has none

	blocked, waiting []queued

	// Of a ReadWriteLock:
	readers  *readers
	readBy   []int64
	draining bool // the owner has only its claim, and waits for the readers
}

// queued is one wait for a lock.
type queued struct {
	park.Sighting
	stillBlocks func(park.Sighting) bool
}

func queuedOf(seen []park.Sighting, stillBlocks func(park.Sighting) bool) (all []queued) {
	for _, s := range seen {
		all = append(all, queued{s, stillBlocks})
	}
	return all
}

// newContendedLock describes the lock that pointer points to.
func newContendedLock(kind string, pointer any, word *seam.Uint64) *contendedLock {
	mark := word.Load()
	return &contendedLock{
		name: fmt.Sprintf("%s %p", kind, pointer), address: reflect.ValueOf(pointer).Pointer(),
		word: word, held: mark&monitor.MarkHeld != 0, owner: ownerOf(mark),
	}
}

// contendedLocks returns the locks that have waiters, in order of address.
func contendedLocks() []*contendedLock {
	locks := slices.Concat(contendedMarkWords(), contendedSynchronizers())
	slices.SortFunc(locks, func(a, b *contendedLock) int { return cmp.Compare(a.address, b.address) })
	return locks
}

func contendedMarkWords() (locks []*contendedLock) {
	kinds := [...]string{monitor.KindBin: "map bin", monitor.KindKey: "key lock", monitor.KindMonitor: "Monitor"}
	for _, q := range monitor.Contended() {
		l := newContendedLock(kinds[q.Kind], q.Word, q.Word)
		if q.Kind != monitor.KindMonitor {
			l.owner = 0 // the payload is something else
		}
		if q.Kind == monitor.KindKey {
			l.name += " for key " + monitor.FormatKey(q.Key)
		}
		l.blocked, l.waiting = queuedOf(q.Blocked, q.StillBlocks), queuedOf(q.Waiting, nil)
		locks = append(locks, l)
	}
	return locks
}

func contendedSynchronizers() (locks []*contendedLock) {
	// A ReadWriteLock has two synchronizers, and gets one line.
	readWrite := map[*ReadWriteLock]*contendedLock{}
	lineOf := func(rw *ReadWriteLock) *contendedLock {
		if readWrite[rw] == nil {
			l := newContendedLock("ReadWriteLock", rw, &rw.writer.sync.State)
			l.readers, l.readBy = &rw.readers, rw.readers.all()
			readWrite[rw], locks = l, append(locks, l)
		}
		return readWrite[rw]
	}
	for _, q := range aqs.Contended() {
		blocked := queuedOf(q.Blocked, q.StillBlocks)
		switch rules := q.Rules.(type) {
		case *reentrantRules:
			kind := "ReentrantLock"
			if rules.fair {
				kind = "fair " + kind
			}
			l := newContendedLock(kind, rules, &rules.exclusive.sync.State)
			l.blocked, l.waiting = blocked, queuedOf(q.Waiting, nil)
			locks = append(locks, l)
		case *entryRules:
			l := lineOf((*ReadWriteLock)(rules))
			l.blocked = append(l.blocked, blocked...)
		case *drainRules:
			l := lineOf((*ReadWriteLock)(rules))
			l.blocked, l.draining = append(blocked, l.blocked...), blocked[0].Goroutine == l.owner
		}
	}
	return locks
}

func (l *contendedLock) holders() string {
	switch {
	case l.owner != 0 && !l.draining:
		return fmt.Sprintf("held by goroutine %d", l.owner)
	case len(l.readBy) == 1:
		return fmt.Sprintf("read by goroutine %d", l.readBy[0])
	case len(l.readBy) > 1:
		return "read by goroutines " + strings.Trim(fmt.Sprint(l.readBy), "[]")
	case l.held:
		return "held"
	default:
		return "free"
	}
}

func listOf(label string, waiters []queued) string {
	if len(waiters) == 0 {
		return ""
	}
	text := []byte("; " + label + ":")
	for _, w := range waiters {
		text = fmt.Appendf(text, " %d", w.Goroutine)
	}
	return string(text)
}
