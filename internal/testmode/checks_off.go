//go:build !chm_checks

package testmode

// Checks reports whether this build checks invariants.
const Checks = false
