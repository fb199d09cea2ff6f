//go:build chm_sched

package seam

// RacyCopy is RacyRead into *dst.
func RacyCopy[T any](dst, src *T) { *dst = RacyRead(src) }

// RacyEqual compares a RacyRead of src with *want.
func RacyEqual(src, want *[16]byte) bool { return RacyRead(src) == *want }
