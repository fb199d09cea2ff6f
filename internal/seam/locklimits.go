//go:build !chm_tiny && !chm_sched

package seam

// The locks' thresholds. Those of biased locking are JDK 8's defaults.
const (
	// MaxReentries caps the count in a Monitor's word: 12 bits.
	MaxReentries = 1<<12 - 1
	// BulkRebiasAt is how many costly revocations make a class expire its biases.
	BulkRebiasAt = 20
	// BulkRevokeAt is how many make it give up biasing.
	BulkRevokeAt = 40
)
