//go:build (!linux || android || !(amd64 || 386) || race || chm_fenced) && !chm_sched

package seam

// A plain store would not publish a critical section on weakly ordered
// hardware, nor to the race detector. Other systems have no call to use.
func canFenceThreads() bool { return false }

func fenceThreads() {}
