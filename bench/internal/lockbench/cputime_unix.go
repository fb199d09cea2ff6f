//go:build unix

package lockbench

import (
	"syscall"
	"time"
)

// cpuTime is the processor time that the process has used, if that is known.
func cpuTime() (used time.Duration, known bool) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err == nil
}
