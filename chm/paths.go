package chm

import "github.com/concurrent/concurrent/internal/testmode"

// The rare paths. They are counted only in test builds, whose suites fail if one
// never runs.
var (
	lostFirstUse = testmode.NewPath("chm: lost the race for the first table")
	countStriped = testmode.NewPath("chm: count striped")

	followedMarker = testmode.NewPath("chm: read: followed a marker")
	retriedRead    = testmode.NewPath("chm: read: copy failed its second look")
	retriedMiss    = testmode.NewPath("chm: read: miss retried")

	filledBin         = testmode.NewPath("chm: write: filled an empty bin")
	lostFill          = testmode.NewPath("chm: write: lost the race for an empty bin")
	foundHomeTaken    = testmode.NewPath("chm: write: found a bin's home taken")
	lockedRetiredHead = testmode.NewPath("chm: write: locked a retired head")
	abandonedLock     = testmode.NewPath("chm: write: callback did not return")
	usedSpare         = testmode.NewPath("chm: write: overwrote through the spare slot")
	addedOverflow     = testmode.NewPath("chm: write: added an overflow node")
	droppedOverflow   = testmode.NewPath("chm: write: dropped an overflow node")
	insertedStray     = testmode.NewPath("chm: write: key unequal to itself")
	sweptPastMarker   = testmode.NewPath("chm: write: sweep followed a marker")

	treeified      = testmode.NewPath("chm: tree: treeified")
	untreeified    = testmode.NewPath("chm: tree: untreeified")
	splitTreeBin   = testmode.NewPath("chm: tree: split")
	mergedIntoTree = testmode.NewPath("chm: tree: merged")

	grew              = testmode.NewPath("chm: resize: grew")
	shrank            = testmode.NewPath("chm: resize: shrank")
	compactedOverflow = testmode.NewPath("chm: resize: compacted an overflow")
	clearedMidResize  = testmode.NewPath("chm: resize: overtaken by Clear")
	yieldedToMover    = testmode.NewPath("chm: resize: yielded to a stalled helper")

	scannedPastMarker = testmode.NewPath("chm: range: followed a marker")
	scannedByTag      = testmode.NewPath("chm: range: copied tag by tag")
	scannedRunaway    = testmode.NewPath("chm: range: outgrown by the table")
	siftedBin         = testmode.NewPath("chm: range: sifted a bin")

	awaitedLoader    = testmode.NewPath("chm: loader: awaited")
	abandonedLoad    = testmode.NewPath("chm: loader: stored nothing")
	crowdedLoaders   = testmode.NewPath("chm: loader: crowded a bin")
	movedReservation = testmode.NewPath("chm: loader: reservation moved")
)
