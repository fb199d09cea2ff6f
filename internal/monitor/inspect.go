package monitor

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/concurrent/concurrent/internal/park"
	"github.com/concurrent/concurrent/internal/seam"
)

// Queues is a copy of one monitor's queues.
type Queues struct {
	Word             *seam.Uint64
	Kind             Kind
	Key              any // a copy of the key, for KindKey
	Blocked, Waiting []park.Sighting

	monitor *Monitor
}

// Contended copies the queues of every mark word that has waiters.
func Contended() (all []Queues) {
	for _, m := range allMonitors() {
		m.lockQueues()
		if m.entries.Len()+m.waitSet.Len() > 0 {
			q := Queues{m.word, m.subject.Kind, nil, m.entries.Sightings(), m.waitSet.Sightings(), m}
			if q.Kind == KindKey {
				q.Key = m.subject.Key.Copy()
			}
			all = append(all, q)
		}
		m.mu.Unlock()
	}
	return all
}

// StillBlocks reports whether a wait that was seen in Blocked goes on.
func (q Queues) StillBlocks(s park.Sighting) bool {
	q.monitor.mu.Lock()
	defer q.monitor.mu.Unlock()
	return slices.Contains(q.monitor.entries.Sightings(), s)
}

// FormatKey prints the key of a lock. It does not follow a pointer, which may
// well lead to what the lock guards.
func FormatKey(key any) string {
	switch reflect.ValueOf(key).Kind() {
	case reflect.Pointer:
		return fmt.Sprintf("%p", key)
	case reflect.String:
		return fmt.Sprintf("%q", key)
	default:
		return fmt.Sprint(key)
	}
}
