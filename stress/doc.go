// Package stress looks for wrong answers, hangs and panics in any concurrent
// map with Load, Store and Delete. It tests the map's other methods too, if
// they are among those listed at [Basic].
//
//	func TestMyMap(t *testing.T) {
//		stress.Check(t, func() *MyMap[int, int] { return new(MyMap[int, int]) })
//	}
//
// [Check] draws scenarios with rapid (hot keys, many keys, growth through
// thousands of entries, emptying, Clear, Range beside writers), runs them on
// real goroutines, and has porcupine judge what the calls returned.
//
// # The contract
//
// It is that of sync.Map:
//
//   - Each method on one key is linearizable: it seems to take effect at one
//     moment between its call and its return. A miss returns the zero value.
//   - Range visits no key twice, and stops when its callback returns false.
//     What it reports for a key, a value or nothing, was true at some moment of
//     the call. It need not be a snapshot. The callback may call any method.
//   - Clear deletes each key at some moment of the call. It need not delete all
//     of them at the same moment.
//
// Beyond sync.Map's methods:
//
//   - LoadOrCompute is LoadOrStore, with the value that its function returns.
//   - Merge stores its value if the key is absent, and otherwise what its
//     function makes of the old value and that one. It returns what it stored.
//     Either of these may call its function and discard the result.
//   - Len is exact while no other call is running.
//
// # How races are provoked
//
// A scenario is played many times, each time on a new map. The goroutines leave
// a spin barrier together, so that their calls overlap to the nanosecond. Now
// and then one of them halts another in the middle of a call, which holds a
// narrow window open: by stopping the world, and on Linux also by sending its
// thread the SIGURG that Go itself uses for preemption.
//
// Calls are ordered by a shared counter, not by a clock, so load, emulation and
// clock skew cannot make a sound map fail. A pass is evidence and not proof:
// the seed fixes the calls, but not how they interleave.
package stress
