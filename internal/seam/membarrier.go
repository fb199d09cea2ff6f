//go:build linux && !android && (amd64 || 386) && !race && !chm_fenced && !chm_sched

package seam

import (
	"sync"

	"golang.org/x/sys/unix"
)

// Commands of membarrier(2).
const (
	privateExpedited         = 1 << 3
	registerPrivateExpedited = 1 << 4
)

// canFenceThreads asks the kernel, since an old one or a sandbox may refuse.
var canFenceThreads = sync.OnceValue(func() bool {
	return membarrier(registerPrivateExpedited) == 0 && membarrier(privateExpedited) == 0
})

func fenceThreads() {
	if errno := membarrier(privateExpedited); errno != 0 {
		panic("concurrent: membarrier stopped working, so a bias cannot be revoked: " + errno.Error())
	}
}

func membarrier(command uintptr) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno
}
