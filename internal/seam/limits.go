//go:build !chm_tiny && !chm_sched

package seam

// The map's thresholds.
const (
	// HeadSlots fills one word of tags.
	HeadSlots = 8
	// OverflowSlots is small because most bins that overflow do so by one or
	// two entries.
	OverflowSlots = 4
	// MaxChain is the most entries that a bin holds without becoming a tree.
	// A good hash passes it in about one bin in a billion.
	MaxChain = 32
	// MinTree is the fewest entries that a tree bin holds.
	MinTree = 16
	// SlabBins is how many heads are allocated together, and how many bins make
	// a stride of a resize. With entries of 12 bytes or more, they fill whole pages.
	SlabBins = 256
	// SnapshotTries is how often an iterator tries to copy a whole bin before
	// it copies tag by tag.
	SnapshotTries = 3
	// MinSharedBins is the size to which a table grows when writers collide in
	// it, and below which it does not shrink.
	MinSharedBins = 32
)
