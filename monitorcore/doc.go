// Package monitorcore has the locks that Go's standard library lacks: ones with
// reentrancy, cancellation, timed condition waits and a choice of fairness.
//
//   - [Monitor] is Java's synchronized, wait and notify, in one word.
//   - [ReentrantLock] adds a fair mode and any number of conditions.
//   - [ReadWriteLock] is held by one writer or by many readers.
//   - [Class] makes monitors in each of HotSpot's locking modes, to compare them.
//   - [Dump], [Monitor.Inspect] and [ReadCounters] show what is going on inside.
//
// A lock belongs to the goroutine that took it. As with sync.Mutex, an unlock
// happens before the next lock, and the race detector knows it. A context
// stands for Java's interrupts and timeouts. A blocked goroutine holds no
// thread, and the package keeps no goroutine or timer.
//
// # Design
//
// The goals, in order: strand nobody, cost one atomic write to lock and one to
// unlock, and keep a busy lock's cache line with its holder.
//
// There are two designs. A [Monitor] follows HotSpot. It is a mark word: 64 bits
// that say whether it is held, and by whom. A contender inflates the word, which
// gives it queues in a side table, and the last goroutine out deflates it again.
// The bins of package chm work the same way. [ReentrantLock] and [ReadWriteLock]
// follow Java's AbstractQueuedSynchronizer: a state word, and a queue that
// belongs to the lock.
//
// Both wait in the same way. A contender spins, for as long as spinning has
// lately paid, and then queues and parks. An unlock wakes only the oldest in the
// queue, the successor. That competes with newcomers, which keeps the lock busy
// while it wakes. Once it has waited a millisecond the lock goes into starvation
// mode, and turns newcomers away until all who were queued have been served. A
// notification or a signal moves a waiter to the same queue.
//
// # With testing/synctest
//
// Lock sleeps on a sync.Mutex, so a lock may be shared between bubbles, but the
// fake clock stands still meanwhile. A wait for a notification, and LockContext
// with a context that can end, let the clock run. While a goroutine in a bubble
// is in such a wait, every goroutine that uses the lock must be in that bubble:
// any unlock may be the one to wake it.
package monitorcore
