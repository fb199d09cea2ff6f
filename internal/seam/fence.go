//go:build ((!amd64 && !386 && !s390x) || chm_fenced) && !chm_sched

package seam

// This is the default: hardware such as arm64 may reorder a plain access with
// an atomic one. Go has no fence, but an atomic store followed by an atomic
// load acts as one: earlier accesses stay before the store, later ones stay
// after the load, and the two keep their order.

// ReadFence keeps earlier plain reads before the next atomic load.
func ReadFence() {
	var local Uint32
	local.Store(0)
}

// Publish stores value after all earlier writes, and before all later ones.
// Only one goroutine at a time may publish to a word.
func Publish(word *Uint64, value uint64) {
	word.Store(value)
	word.Load()
}
