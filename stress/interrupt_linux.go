package stress

import "golang.org/x/sys/unix"

var process = unix.Getpid()

func currentThread() int32 { return int32(unix.Gettid()) }

// interruptThread halts a thread of this process for a few microseconds, at
// whatever instruction it has reached. The runtime sends itself SIGURG all the
// time, and ignores one that it did not ask for.
func interruptThread(thread int32) {
	_ = unix.Tgkill(process, int(thread), unix.SIGURG) // the thread may be gone
}
