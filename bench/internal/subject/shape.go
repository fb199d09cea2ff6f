//go:build bench

package subject

import "github.com/concurrent/concurrent/bench/internal/input"

// This file is an example of the one that mapbench writes.

type (
	K = string
	V = *input.Record
	// handle is how the loops hold a map: as a table, or as an anyTable.
	handle = table
)

const contender = "chm"
