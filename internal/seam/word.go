//go:build !chm_sched

package seam

import "unsafe"

// InitUint64 sets a word that no other goroutine can reach yet, without the
// cost of an atomic store.
func InitUint64(word *Uint64, value uint64) { *(*uint64)(unsafe.Pointer(word)) = value }
