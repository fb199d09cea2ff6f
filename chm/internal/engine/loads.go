package engine

import (
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
)

// Policy says what a write does about a running load of its key.
type Policy uint8

// The policies.
const (
	Ignore Policy = iota // the key is simply absent
	Detach               // the map will not keep the load's value
	Await                // the write needs the value, and waits for it
)

// runningLoads is a generation's table of running loads.
type runningLoads struct{}

// meetLoad follows a Lock that found key absent, in a generation that has had
// loads. It reports true with the bin still locked, or false, having unlocked it,
// to have Lock start again.
func (c *Cursor) meetLoad(unsafe.Pointer, Policy) bool { return true }

// mayBeLoading reports, without a lock, whether a key with c.Hash may be loading.
func (c *Cursor) mayBeLoading() bool { return false }

// detachLoads follows the Clear that ended g.
func (g *generation) detachLoads() {}

// sweepWithLoads is Sweep. walk visits the bins; s.lockedBin sweeps one.
func (s *sweeper) sweepWithLoads(t *Table, visit bin.Visit) { s.walk(t, visit) }
