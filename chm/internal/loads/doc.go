// Package loads keeps the running loads of one map, and the goroutines that wait
// for them. It knows nothing of bins, so a resize knows nothing of loads.
//
//	load    one running call of a user's loader, for one key
//	caller  a goroutine that wants the load's value: the first caller began the
//	        load, and the others joined it
//	writer  a goroutine that must see the key's value before it changes the key
//	detach  to take a load out of the table, so that its callers get its value
//	        and the map does not
//	turn    a woken goroutine's right to reach the key before any new load does
//	heir    the one caller that is woken, with the turn, to replace a failed load
//
// A load that nobody looks at costs two CASes here, and no allocation. The first
// waiter gives it a queue. When the load ends, the queue stays in the table,
// vacant, for as long as anyone has a turn: first the writers, and then an heir,
// whose load takes over the queue with everyone still asleep in it. So n loads
// that fail in a row take n wake-ups.
//
// # Locks
//
// The engine begins and detaches a load under the lock of the key's bin, so a key
// has one load at most, and only while it is absent. A load that stores its value
// ends under that lock too; any other may end without it. Everything else is
// guarded by the mutex of a shard of the table, which is never held while user
// code runs, or while a wait enters or leaves the graph of package waits.
//
// # Bubbles
//
// In a bubble of testing/synctest, a waiter lets the clock run only by a durable
// sleep, which must be ended from that bubble. So it sleeps durably only if the
// load is in its bubble, and a waker outside leaves it to the end of the load.
package loads
