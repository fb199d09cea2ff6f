//go:build !chm_sched

package seam

import "unsafe"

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

// RacyCopy is RacyRead or RacyWrite, from one place in memory to another. Go's
// memory model lets a large copy be split only into words, so an aligned scalar
// inside it is still read whole.
//
//go:norace
func RacyCopy[T any](dst, src *T) {
	// Written as *dst = *src, a large value would go through memmove in case of overlap.
	(*[1]T)(unsafe.Pointer(dst))[0] = *src
}

// RacyClear zeroes *dst, as RacyWrite would.
//
//go:norace
func RacyClear[T any](dst *T) {
	var zero T
	*dst = zero
}
