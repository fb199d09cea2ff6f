//go:build chm_tiny || chm_sched

package monitorcore

// The locks' thresholds, shrunk so that a few calls reach every path.
const (
	maxReentries = 2
	bulkRebiasAt = 2
	bulkRevokeAt = 4

	slotsPerProcessor      = 1
	minSlots, maxSlots     = 2, 2
	maxSlotHolds           = 2
	drainPolls, drainPause = 1, 0
)
