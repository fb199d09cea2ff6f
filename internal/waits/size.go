//go:build !chm_sched

package waits

// bucketCount keeps a search to 25 links with 100,000 goroutines asleep, for
// 128 KB that a program touches only as it needs them.
const bucketCount = 4096
