package sched

// Memory is sequentially consistent here, but a real processor keeps a plain
// store in its store buffer until an atomic write drains it. Until then the
// goroutine's later loads can be seen to come first. That is harmless inside an
// operation, and wrong once the caller's own code runs. So each thread notes
// whether it has such a store, and must have none when it hands control back.

// SetBuffered records whether the calling thread has published with a plain
// store since its last atomic write.
func SetBuffered(buffered bool) {
	if ThreadID() != 0 {
		active.current.buffered = buffered
	}
}

// Buffered returns what SetBuffered last recorded for the calling thread.
func Buffered() bool { return ThreadID() != 0 && active.current.buffered }

// RequireDrained fails the run if the calling thread has a buffered store. Call
// it first in every callback. Time calls it when an operation returns.
func RequireDrained(when string) {
	if Buffered() {
		Failf("%s while a plain publish may still be in the store buffer", when)
	}
}
