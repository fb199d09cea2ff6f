//go:build ((!amd64 && !386 && !s390x) || chm_fenced) && !chm_sched

package seam

import "sync/atomic"

// This is the default: hardware such as arm64 may reorder a plain access with
// an atomic one. Go has no fence, but an atomic store followed by an atomic
// load acts as one: earlier accesses stay before the store, later ones stay
// after the load, and the two keep their order.

// Reload loads word after all earlier plain reads.
func Reload[P *Uint64](word P) uint64 {
	var local uint32
	atomic.StoreUint32(&local, 0)
	return Load((*Uint64)(word))
}

// Publish stores value after all earlier writes, and before all later ones.
// Only one goroutine at a time may publish to a word.
func Publish(word *Uint64, value uint64) {
	word.Store(value)
	word.Load()
}
