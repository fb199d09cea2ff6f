//go:build !chm_sched

package seam

// PublishOwner is Publish for a word that names a lock's owner and no entry. It
// may still be buffered while user code runs: others rely on it only once the
// owner has begun a wait, which takes an atomic write.
func PublishOwner(word *Uint64, value uint64) { Publish(word, value) }
