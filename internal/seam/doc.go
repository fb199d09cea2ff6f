// Package seam stands between the concurrent code and everything that makes a
// run unrepeatable: atomics, racy copies, parking, spinning, randomness and
// goroutine identity. It also holds the thresholds that tests shrink.
//
// In a normal build every name here is an alias, a constant or an inlined
// call, so the seam costs nothing. Build tags swap the parts:
//
//	chm_checks  checks invariants and counts rare paths
//	chm_tiny    shrinks the thresholds, so that few keys reach every path
//	chm_fenced  uses the fences of weakly ordered hardware everywhere
//	chm_sched   hands every step to the deterministic scheduler; it also
//	            counts rare paths and shrinks the thresholds
package seam
