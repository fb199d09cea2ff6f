//go:build !chm_sched

package seam

import "unsafe"

// InitPointer sets a pointer that no other goroutine can reach until a later
// atomic store, and so needs no atomic store of its own.
func InitPointer[T any](p *Pointer[T], value *T) { *(**T)(unsafe.Pointer(p)) = value }

// InitUint64 is InitPointer for a word.
func InitUint64(word *Uint64, value uint64) { *(*uint64)(unsafe.Pointer(word)) = value }

// InitInt64 is InitUint64 for a signed word.
func InitInt64(word *Int64, value int64) { *(*int64)(unsafe.Pointer(word)) = value }
