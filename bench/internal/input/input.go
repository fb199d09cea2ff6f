// Package input holds the types that pass between a contender's loops and the
// rig that times them. It imports nothing, so that it brings no function's body
// within the compiler's reach that a user's program would lack.
package input

// A Batch is the work for one call of a Loop.
type Batch[K, V any] struct {
	Keys []K
	// Picks has a 0 or 1 for each key: which of the Values goes with it.
	Picks  []uint8
	Values *[2]V
	// Goroutines is for a loop that starts its own.
	Goroutines int
}

// A Loop applies a batch to m. It returns a count by which it is checked, and
// the last value that it read, so that the compiler must keep the read.
type Loop[K, V any] func(m any, b Batch[K, V]) (count int, last V)

// A Subject is one contender's code for one key type and value type.
type Subject[K, V any] struct {
	Makers map[string]func() any // each makes an empty map of some kind
	Loops  map[string]Loop[K, V]
}

const (
	// MixPeriod is one Store and nine Loads.
	MixPeriod = 10
	// TinySize is the number of entries in a tiny map.
	TinySize = 3
)

// The key and value types that are not Go's own.
type (
	Record struct {
		ID   int
		Name string
	}
	UserID  int64
	UUID    [16]byte
	Session struct {
		Owner   *Record
		Expires int64
		Flags   uint32
	}
	ObjectKey struct {
		Namespace string
		ID        int64
	}
	GridPoint struct {
		Layer uint8
		X, Y  int32
	}
)
