// Package monitor is the slow path of every lock that lives in a mark word: the
// bins of a map, the keys of chm.Locks and the monitors of package monitorcore.
//
//	mark word   64 bits, of which the top four are the lock
//	claim       what a goroutine adds to the word to take the lock
//	monitor     the queues of a lock, which exist only while anyone waits
//	inflate     give a word a monitor, in a side table; deflate is the reverse
//	successor   the oldest queued goroutine, and the only one that is woken
//
// A contender spins, for as long as spinning has lately paid. Then it inflates
// the word, queues itself, sets a bit that tells the holder to wake the
// successor, and parks. The last goroutine out deflates.
package monitor
