//go:build chm_sched

package monitor

import "github.com/concurrent/concurrent/internal/sched"

// A failed run stops its threads anywhere, and leaves their monitors behind in
// the only shard that this build uses.
func init() { sched.BeforeRun(func() { shards[0] = shard{} }) }
