package seam

import "unsafe"

// InitPointer sets a pointer that no other goroutine can reach until a later
// atomic store, and so needs no atomic store of its own.
func InitPointer[T any](p *Pointer[T], value *T) {
	if Scheduled {
		p.Store(value)
		return
	}
	*(**T)(unsafe.Pointer(p)) = value
}

// InitUint64 is InitPointer for a word.
func InitUint64(word *Uint64, value uint64) {
	if Scheduled {
		word.Store(value)
		return
	}
	*(*uint64)(unsafe.Pointer(word)) = value
}

// InitInt64 is InitUint64 for a signed word.
func InitInt64(word *Int64, value int64) { InitUint64((*Uint64)(unsafe.Pointer(word)), uint64(value)) }
