//go:build !chm_tiny && !chm_sched

package limits

const (
	// HeadSlots fills one word of tags.
	HeadSlots = 8
	// OverflowSlots is small because most bins that overflow do so by one or
	// two entries.
	OverflowSlots = 4
	// MaxChain is the most entries that a bin holds without a tree. A good hash
	// passes it in about one bin in a billion.
	MaxChain = 32
	// MinTree is the fewest entries at which a bin keeps its tree.
	MinTree = 16
	// SlabBins is how many heads are allocated together, and how many bins make
	// a stride of a resize. A slab is then whole pages, with no header.
	SlabBins = 512
	// MinColdBins is the size from which a table outgrows a core's own cache,
	// and operations go straight to a bin's home. At a quarter of it, that made
	// misses a fifth slower; at this size it makes writes a tenth faster.
	MinColdBins = 1 << 14
	// SpreadCollisions is how often writers collide in a small table before it
	// grows for them. A map that is soon dropped or cleared is spared the cost.
	SpreadCollisions = 8
	// MinSharedBins is the size to which a table grows when writers collide in
	// it, and below which it does not shrink.
	MinSharedBins = 32
)

// The slots of a head, and of an overflow node. See Eight on why they are not arrays.
type (
	HeadArray[E any]     = Eight[E]
	OverflowArray[E any] struct {
		_          [0]func()
		A, B, C, D E
	}
)
