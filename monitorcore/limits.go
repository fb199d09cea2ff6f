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
)
