// Package limits holds the thresholds of the map that test builds shrink.
package limits

// Eight is [8]E. The compiler would give an array an == function for each kind of
// map, which comes to a tenth of its code.
type Eight[E any] struct {
	_                      [0]func()
	A, B, C, D, E, F, G, H E
}
