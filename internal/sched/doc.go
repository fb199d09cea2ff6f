// Package sched runs concurrent code one step at a time, in an order that it
// chooses, and searches those orders for a failure. Under the chm_sched build
// tag, package seam reports every atomic, park and racy copy to it.
//
// Vocabulary:
//
//	scenario    a function that builds fresh state, starts threads with Go and
//	            registers checks with Finally; it is called once for each run
//	thread      a coroutine; exactly one runs at a time
//	step        one announced operation, and the thread's plain code up to the next
//	schedule    the thread that took each step of a run
//	preemption  a switch away from a thread that could have gone on
//
// A scenario must be deterministic: given a schedule, it takes the same steps.
// So it may not depend on addresses, clocks, the order of a built-in map or
// state left by an earlier run (see BeforeRun). Threads may share plain memory
// only under a lock, or directly after a Step or an Await.
//
// The scheduler is global. One search runs at a time, and no other goroutine
// may use the seam meanwhile. Outside a thread, steps act at once.
//
// Memory is sequentially consistent here: a missing fence goes unseen, except
// for the kind that [RequireDrained] looks for.
package sched
