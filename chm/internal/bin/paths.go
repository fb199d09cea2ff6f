package bin

import "github.com/concurrent/concurrent/internal/testmode"

// The rare paths. They are counted only in test builds, whose suites fail if one
// never runs.
var (
	retriedRead = testmode.NewPath("chm: read: copy failed its second look")
	retriedMiss = testmode.NewPath("chm: read: miss retried")

	filledBin       = testmode.NewPath("chm: write: filled an empty bin")
	lostFill        = testmode.NewPath("chm: write: lost the race for an empty bin")
	lockedStaleHead = testmode.NewPath("chm: write: locked a head that is not in its bin")
	abandonedLock   = testmode.NewPath("chm: write: callback did not return")
	usedSpare       = testmode.NewPath("chm: write: overwrote through the spare slot")
	addedOverflow   = testmode.NewPath("chm: write: added an overflow node")
	droppedOverflow = testmode.NewPath("chm: write: dropped an overflow node")

	treeified      = testmode.NewPath("chm: tree: treeified")
	untreeified    = testmode.NewPath("chm: tree: untreeified")
	splitTree      = testmode.NewPath("chm: tree: split")
	mergedIntoTree = testmode.NewPath("chm: tree: merged")

	compactedOverflow = testmode.NewPath("chm: resize: compacted an overflow")

	copiedByTag = testmode.NewPath("chm: range: copied tag by tag")
	siftedBin   = testmode.NewPath("chm: range: sifted a bin")
)
