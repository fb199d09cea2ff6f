package loads

import "github.com/concurrent/concurrent/internal/testmode"

var (
	pathSpread       = testmode.NewPath("chm: loads: spread over shards")
	pathRechained    = testmode.NewPath("chm: loads: resized a shard")
	pathSharedValue  = testmode.NewPath("chm: loads: shared a value")
	pathDetached     = testmode.NewPath("chm: loads: detached")
	pathSharedError  = testmode.NewPath("chm: loads: shared an error")
	pathWriterTurn   = testmode.NewPath("chm: loads: gave a writer its turn")
	pathInherited    = testmode.NewPath("chm: loads: an heir took over")
	pathFirstLeft    = testmode.NewPath("chm: loads: the first caller left")
	pathCancelled    = testmode.NewPath("chm: loads: cancelled a loader")
	pathWokenLeaving = testmode.NewPath("chm: loads: woken while leaving")
)
