// Package escape tells escape analysis what code without types does with a
// pointer. Its functions are generic so that they inline in any package.
package escape

import (
	"unsafe"

	"github.com/concurrent/concurrent/internal/seam"
)

// Hide returns p in a way that escape analysis cannot follow. The result may
// point to the caller's stack, so it must not outlive the caller or be stored in
// the heap. The same holds for the pointers in *p, unless they were given to
// [Contents].
//
// No call may come between the two lines, for it could move the stack and leave
// the address stale. The directives keep instrumentation from adding one. The
// second line must be a conversion: if it read the address's memory as a pointer,
// the compiler would go on treating it as a number, which no move of the stack updates.
//
//go:norace
//go:nocheckptr
func Hide[P unsafe.Pointer](p P) unsafe.Pointer {
	if seam.Scheduled {
		return unsafe.Pointer(p) // the scheduler keeps the addresses that it sees
	}
	address := uintptr(unsafe.Pointer(p))
	return unsafe.Pointer(P(address))
}

// nowhere is always nil, which the compiler cannot know.
var nowhere unsafe.Pointer

// Contents moves whatever *p points to off the stack, as storing *p would.
func Contents[T any](p *T) {
	if nowhere != nil {
		*(*T)(nowhere) = *p
	}
}
