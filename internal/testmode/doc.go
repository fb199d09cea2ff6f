// Package testmode says which test build this is, and counts rare paths in those
// that do. In a normal build every name here is a constant or does nothing.
//
//	chm_checks  checks invariants and counts rare paths
//	chm_tiny    shrinks the thresholds, so that few keys reach every path
//	chm_fenced  uses the fences of weakly ordered hardware everywhere
//	chm_sched   hands every step to the deterministic scheduler; it also
//	            counts rare paths and shrinks the thresholds
package testmode
