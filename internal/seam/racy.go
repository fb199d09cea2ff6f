//go:build !chm_sched

package seam

// RacyRead copies *src while a writer may be changing it. The result may be
// torn: the caller must validate it before looking at it. The assignment is
// typed, so the collector sees each pointer, and each pointer is read whole.
//
//go:norace
func RacyRead[T any](src *T) T { return *src }

// RacyWrite sets *dst while readers may be copying it with RacyRead.
//
//go:norace
func RacyWrite[T any](dst *T, value T) { *dst = value }
