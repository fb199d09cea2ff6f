// Package monitorcore has the locks that Go's standard library lacks: ones with
// reentrancy, cancellation, timed condition waits and a choice of fairness.
//
//   - [Monitor] is Java's synchronized, wait and notify, in one word.
//   - [ReentrantLock] adds a fair mode and any number of conditions.
//   - [Class] makes monitors in each of HotSpot's locking modes, to compare them.
//   - [Dump], [Monitor.Inspect] and [ReadCounters] show what is going on inside.
//
// A lock belongs to the goroutine that took it. As with sync.Mutex, an unlock
// happens before the next lock, and the race detector knows it. A context
// stands for Java's interrupts and timeouts. A blocked goroutine holds no
// thread, and the package starts no goroutine or timer.
//
// # Design
//
// The goals, in order: strand nobody, cost one atomic write to lock and one to
// unlock, and keep a busy lock's cache line with its holder.
//
//	mark word   64 bits that say whether a lock is held, and by whom
//	claim       what a goroutine adds to the word to take the lock
//	monitor     the queues of a lock, which exist only while anyone waits
//	inflate     give a word a monitor, in a side table; deflate is the reverse
//	successor   the oldest queued goroutine, and the only one that is woken
//
// A contender spins, for as long as spinning has lately paid. Then it inflates
// the word, queues itself, sets a bit that tells the holder to wake the
// successor, and parks. The successor competes with newcomers, which keeps the
// lock busy while it wakes. Once it has waited a millisecond it reserves the
// lock instead, for itself and all who are queued behind it. A notification moves a waiter to the same queue. The last
// goroutine out deflates. The bins of package chm use the same protocol.
//
// # With testing/synctest
//
// Lock sleeps on a sync.Mutex, so a lock may be shared between bubbles, but the
// fake clock stands still meanwhile. A wait for a notification, and LockContext
// with a context that can end, let the clock run. While a goroutine in a bubble
// is in such a wait, every goroutine that uses the lock must be in that bubble:
// any unlock may be the one to wake it.
package monitorcore
