//go:build !chm_sched

package seam

import (
	"fmt"
	"runtime"

	"github.com/petermattis/goid"
)

// GoID returns the calling goroutine's id, which is positive and never reused.
func GoID() int64 { return goid.Get() }

// goid reads a field of the runtime at an offset that a new Go release may
// move. A wrong id would let two goroutines own one lock, so refuse to start.
func init() {
	header := make([]byte, 64)
	header = header[:runtime.Stack(header, false)]
	var want int64
	if _, err := fmt.Sscanf(string(header), "goroutine %d", &want); err != nil || want != GoID() {
		panic("concurrent: github.com/petermattis/goid misreads goroutine ids under " + runtime.Version() + "; upgrade it")
	}
}
