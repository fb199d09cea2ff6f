// Package seam stands between the concurrent code and everything that makes a
// run unrepeatable: atomics, racy copies, parking, spinning, randomness and
// goroutine identity.
//
// In a normal build every name here is an alias, a constant or an inlined
// call, so the seam costs nothing. The chm_sched build tag hands each of them to
// the deterministic scheduler.
package seam
