// Package monitorcore makes a goroutine wait for a lock, and wakes it.
package monitorcore
