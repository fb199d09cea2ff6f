package engine

import "github.com/concurrent/concurrent/internal/testmode"

// The rare paths. They are counted only in test builds, whose suites fail if one
// never runs.
var (
	lostFirstUse = testmode.NewPath("chm: lost the race for the first table")
	countStriped = testmode.NewPath("chm: count striped")

	followedForward = testmode.NewPath("chm: read: followed a ForwardingNode")
	clearedHead     = testmode.NewPath("chm: write: cleared the only head")
	metNaNKey       = testmode.NewPath("chm: write: key unequal to itself")
	resumedSweep    = testmode.NewPath("chm: write: sweep resumed where the last stopped")

	grew             = testmode.NewPath("chm: resize: grew")
	grewFourfold     = testmode.NewPath("chm: resize: grew fourfold")
	shrank           = testmode.NewPath("chm: resize: shrank")
	caughtUp         = testmode.NewPath("chm: resize: caught up")
	clearedMidResize = testmode.NewPath("chm: resize: overtaken by Clear")
	yieldedToMover   = testmode.NewPath("chm: resize: yielded to a stalled helper")

	scannedRunaway = testmode.NewPath("chm: range: outgrown by the table")
	drewFromScan   = testmode.NewPath("chm: random: drew from a scan")
)
