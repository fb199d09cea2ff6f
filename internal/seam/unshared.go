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
