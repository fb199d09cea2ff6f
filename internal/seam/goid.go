//go:build !chm_sched

package seam

import (
	"runtime"

	"github.com/petermattis/goid"
)

// goidWorks is false on a Go release that has moved the field that goid reads.
// A wrong id would let two goroutines own one lock.
var goidWorks = readsIDs(goid.Get)

// GoID returns the calling goroutine's id, which is positive and never reused.
func GoID() int64 { return firstThatWorks(goid.Get, idFromStack) }

// firstThatWorks takes its choices as parameters because the inliner charges
// little for calling one, which lets GoID inline.
func firstThatWorks(fast, slow func() int64) int64 {
	if goidWorks {
		return fast()
	}
	return slow()
}

// idFromStack takes a microsecond or more, but is right on every release.
//
//go:noinline
func idFromStack() int64 {
	var header [64]byte
	return goid.ExtractGID(header[:runtime.Stack(header[:], false)])
}

// readsIDs tries read on two goroutines. The first is usually number 1, which
// some other field could equal by chance.
func readsIDs(read func() int64) bool {
	elsewhere := make(chan bool, 1)
	go func() { elsewhere <- read() == idFromStack() }()
	return <-elsewhere && read() == idFromStack()
}
