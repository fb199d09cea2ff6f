// Package history judges the calls that were made on one key of a map, and
// cuts an impossible history down to the calls that make it so.
//
// Linearizability is local: a map is linearizable if each key is. Range and
// Clear promise nothing across keys, so they too are judged key by key. To one
// key, a Range is a Load and a Clear is a Delete, at any moment of the call.
package history

import "fmt"

// A Method is what a call did.
type Method uint8

// The methods of a map, and then the breaches of Range's contract that no
// state of the key can excuse.
const (
	Load Method = iota
	Store
	Delete
	LoadOrStore
	LoadAndDelete
	Swap
	CompareAndSwap
	CompareAndDelete
	LoadOrCompute
	Merge
	Range
	Clear
	Len // belongs to no key, so it is in no history
	RangeRepeat
	RangeOverrun
)

var methodNames = [...]string{
	"Load", "Store", "Delete", "LoadOrStore", "LoadAndDelete", "Swap", "CompareAndSwap", "CompareAndDelete",
	"LoadOrCompute", "Merge", "Range", "Clear", "Len", "Range", "Range",
}

func (m Method) String() string { return methodNames[m] }

// State is what a map holds for one key. Value is zero if the key is absent.
type State struct {
	Value   int
	Present bool
}

func (s State) String() string {
	if !s.Present {
		return "absent"
	}
	return fmt.Sprint(s.Value)
}

// A Call is one call of a method, with its results.
type Call struct {
	Key, Old, New int
	Got           int
	// Start and End are readings of one logical clock, from before the call
	// and after it. No Start equals an End.
	Start, End int64
	Goroutine  int16
	Method     Method
	OK         bool
	InRange    bool // made by a Range callback
}

// Subtract is the function that Merge is given. Its result shows what the old
// value was, and that the arguments came in the right order.
func Subtract(old, value int) int { return old - value }

// accepts reports whether the call's results are right for a key in state s.
func (c *Call) accepts(s State) bool {
	switch c.Method {
	case Store, Delete, Clear:
		return true
	case LoadOrStore, LoadOrCompute:
		if !c.OK {
			return !s.Present && c.Got == c.New
		}
		return s == State{c.Got, true}
	case Merge:
		if !s.Present {
			return c.Got == c.New
		}
		return c.Got == Subtract(s.Value, c.New)
	case Load, LoadAndDelete, Swap, Range:
		return s == State{c.Got, c.OK}
	case CompareAndSwap, CompareAndDelete:
		return c.OK == (s == State{c.Old, true})
	default:
		return false
	}
}

// IsDirtyMiss reports whether the call found nothing, yet did not return the zero value.
func (c *Call) IsDirtyMiss() bool {
	return (c.Method == Load || c.Method == LoadAndDelete || c.Method == Swap) && !c.OK && c.Got != 0
}

// blind reports whether the call's results say nothing of the state before it.
func (c *Call) blind() bool { return c.Method == Store || c.Method == Delete || c.Method == Clear }

// Wrote returns the state that the call left, if it was a write.
func (c *Call) Wrote() (State, bool) {
	switch c.Method {
	case Store, Swap:
		return State{c.New, true}, true
	case LoadOrStore, LoadOrCompute:
		return State{c.New, true}, !c.OK
	case Merge:
		return State{c.Got, true}, true
	case CompareAndSwap:
		return State{c.New, true}, c.OK
	case Delete, Clear:
		return State{}, true
	case LoadAndDelete, CompareAndDelete:
		return State{}, c.OK
	default:
		return State{}, false
	}
}

// Saw returns the value that the call found, if it found one.
func (c *Call) Saw() (value int, ok bool) {
	switch c.Method {
	case CompareAndSwap, CompareAndDelete:
		return c.Old, c.OK
	case Merge:
		return c.Got + c.New, c.Got != c.New // undoes Subtract
	default:
		return c.Got, c.OK
	}
}

// apply is the sequential specification of one key.
func (c *Call) apply(s State) (next State, legal bool) {
	if next, wrote := c.Wrote(); wrote {
		return next, c.accepts(s)
	}
	return s, c.accepts(s)
}

func (c *Call) String() string {
	switch c.Method {
	case Load, LoadAndDelete:
		return fmt.Sprintf("%v(%d) = %d, %t", c.Method, c.Key, c.Got, c.OK)
	case Store:
		return fmt.Sprintf("Store(%d, %d)", c.Key, c.New)
	case LoadOrStore, Swap:
		return fmt.Sprintf("%v(%d, %d) = %d, %t", c.Method, c.Key, c.New, c.Got, c.OK)
	case LoadOrCompute:
		return fmt.Sprintf("LoadOrCompute(%d, func returning %d) = %d, %t", c.Key, c.New, c.Got, c.OK)
	case Merge:
		return fmt.Sprintf("Merge(%d, %d, old minus value) = %d", c.Key, c.New, c.Got)
	case Delete:
		return fmt.Sprintf("Delete(%d)", c.Key)
	case CompareAndSwap:
		return fmt.Sprintf("CompareAndSwap(%d, %d, %d) = %t", c.Key, c.Old, c.New, c.OK)
	case CompareAndDelete:
		return fmt.Sprintf("CompareAndDelete(%d, %d) = %t", c.Key, c.Old, c.OK)
	case Range:
		if !c.OK {
			return fmt.Sprintf("Range did not visit key %d", c.Key)
		}
		return fmt.Sprintf("Range visited (%d, %d)", c.Key, c.Got)
	case RangeRepeat:
		return fmt.Sprintf("Range visited key %d twice, the second time with %d", c.Key, c.Got)
	case RangeOverrun:
		return fmt.Sprintf("Range visited (%d, %d) after its callback returned false", c.Key, c.Got)
	default:
		return "Clear()"
	}
}
