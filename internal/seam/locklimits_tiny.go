//go:build chm_tiny || chm_sched

package seam

// The locks' thresholds, shrunk so that a few calls reach every path.
const (
	MaxReentries = 2
	BulkRebiasAt = 2
	BulkRevokeAt = 4
)
