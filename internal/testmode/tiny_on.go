//go:build chm_tiny || chm_sched

package testmode

// Tiny reports whether the thresholds are shrunk for tests.
const Tiny = true
