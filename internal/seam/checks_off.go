//go:build !chm_checks

package seam

// Checks reports whether this build checks invariants.
const Checks = false
