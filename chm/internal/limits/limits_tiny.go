//go:build chm_tiny || chm_sched

package limits

// The thresholds, shrunk so that a handful of keys reach every path.
const (
	HeadSlots        = 3
	OverflowSlots    = 2
	MaxChain         = 5
	MinTree          = 4
	SlabBins         = 1
	MinColdBins      = 4
	SpreadCollisions = 1
	MinSharedBins    = 1
)

// The slots of a head, and of an overflow node.
type (
	HeadArray[E any]     = [HeadSlots]E
	OverflowArray[E any] = [OverflowSlots]E
)
