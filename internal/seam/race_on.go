//go:build race

package seam

// Race reports whether the race detector is on.
const Race = true
