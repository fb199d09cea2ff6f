//go:build chm_sched

package waits

import "github.com/concurrent/concurrent/internal/sched"

// bucketCount is small enough for two threads to share a bucket.
const bucketCount = 2

func init() { sched.BeforeRun(func() { graph.buckets = [bucketCount]bucket{} }) }
