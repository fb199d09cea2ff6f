// Package escape keeps values off the heap where the compiler cannot see that
// nothing retains them.
package escape

import "unsafe"

// Hide returns *p in a way that escape analysis cannot follow. What the result
// points to may be on the caller's stack, so it must not outlive the caller, be
// stored in the heap, or reach user code.
//
// No call may come between the two lines, for it could move the stack and leave
// the address stale. The directives keep instrumentation from adding one.
//
//go:norace
//go:nocheckptr
func Hide[T any](p *T) T {
	address := uintptr(unsafe.Pointer(p))
	return **(**T)(unsafe.Pointer(&address))
}
