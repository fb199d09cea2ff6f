//go:build !chm_tiny && !chm_sched

package monitorcore

// The locks' thresholds. Those of biased locking are JDK 8's defaults.
const (
	// maxReentries is how many re-entries a Monitor's word counts; the
	// inflated monitor counts the rest.
	maxReentries = reentryBits
	// bulkRebiasAt is how many costly revocations make a class expire its biases.
	bulkRebiasAt = 20
	// bulkRevokeAt is how many make it give up biasing.
	bulkRevokeAt = 40

	// A ReadWriteLock's table has slotsPerProcessor slots for each processor,
	// within these bounds. More slots collide less, but a writer reads them all.
	slotsPerProcessor  = 4
	minSlots, maxSlots = 16, 256
	// maxSlotHolds is how many holds a slot counts.
	maxSlotHolds = 1<<holdBits - 1
	// A writer looks for readers drainPolls times, drainPause spins apart, before
	// it queues for them: long enough for a few cache misses.
	drainPolls, drainPause = 16, 64
)
