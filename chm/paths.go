package chm

import "github.com/concurrent/concurrent/internal/seam"

// The rare paths. They are counted only in test builds, whose suites fail if one
// never runs.
var (
	lostFirstUse = seam.NewPath("chm: lost the race for the first table")
	countStriped = seam.NewPath("chm: count striped")

	followedMarker = seam.NewPath("chm: read: followed a marker")
	retriedRead    = seam.NewPath("chm: read: copy failed its second look")
	retriedMiss    = seam.NewPath("chm: read: miss retried")

	filledBin         = seam.NewPath("chm: write: filled an empty bin")
	lostFill          = seam.NewPath("chm: write: lost the race for an empty bin")
	foundHomeTaken    = seam.NewPath("chm: write: found a bin's home taken")
	lockedRetiredHead = seam.NewPath("chm: write: locked a retired head")
	abandonedLock     = seam.NewPath("chm: write: callback did not return")
	usedSpare         = seam.NewPath("chm: write: overwrote through the spare slot")
	addedOverflow     = seam.NewPath("chm: write: added an overflow node")
	droppedOverflow   = seam.NewPath("chm: write: dropped an overflow node")
	insertedStray     = seam.NewPath("chm: write: key unequal to itself")
	sweptPastMarker   = seam.NewPath("chm: write: sweep followed a marker")

	treeified      = seam.NewPath("chm: tree: treeified")
	untreeified    = seam.NewPath("chm: tree: untreeified")
	splitTreeBin   = seam.NewPath("chm: tree: split")
	mergedIntoTree = seam.NewPath("chm: tree: merged")

	grew              = seam.NewPath("chm: resize: grew")
	shrank            = seam.NewPath("chm: resize: shrank")
	compactedOverflow = seam.NewPath("chm: resize: compacted an overflow")
	clearedMidResize  = seam.NewPath("chm: resize: overtaken by Clear")
	yieldedToMover    = seam.NewPath("chm: resize: yielded to a stalled helper")

	scannedPastMarker = seam.NewPath("chm: range: followed a marker")
	scannedByTag      = seam.NewPath("chm: range: copied tag by tag")
	scannedRunaway    = seam.NewPath("chm: range: outgrown by the table")
	siftedBin         = seam.NewPath("chm: range: sifted a bin")

	awaitedLoader    = seam.NewPath("chm: loader: awaited")
	abandonedLoad    = seam.NewPath("chm: loader: stored nothing")
	crowdedLoaders   = seam.NewPath("chm: loader: crowded a bin")
	movedReservation = seam.NewPath("chm: loader: reservation moved")
)
