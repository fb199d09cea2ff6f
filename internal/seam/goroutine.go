//go:build !chm_sched

package seam

// Go runs f on a new goroutine.
func Go(f func()) { go f() }

// Closed reports whether done, a context's channel or nil, has been closed.
func Closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Cancel calls a context's cancel function.
func Cancel(cancel func()) { cancel() }
