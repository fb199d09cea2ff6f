// Package park is how a goroutine waits for a lock: it spins, sleeps and is
// woken. It knows nothing of the locks, and serves both the monitors and the
// queued synchronizer.
//
//	waiter           one wait of one goroutine
//	successor        the oldest waiter in a lock's queue, and the only one woken
//	newcomer         a goroutine that wants the lock and is not queued
//	starvation mode  newcomers are turned away until the queue has been served
package park
