//go:build !linux

package stress

// Other systems give Go no way to signal one thread.

func currentThread() int32 { return 0 }

func interruptThread(int32) {}
