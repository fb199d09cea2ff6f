//go:build !unix

package lockbench

import "time"

// cpuTime is not known here to the precision that a round needs.
func cpuTime() (used time.Duration, known bool) { return 0, false }
