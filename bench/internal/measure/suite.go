package measure

import (
	"io"
	"slices"
	"time"
)

// Options are the user's choices. An empty list leaves the choice to the suite.
type Options struct {
	Workloads, Shapes, Contenders []string
	Sizes, Goroutines             []int
	Holds, Outsides               []time.Duration

	Rounds int           // 0 leaves it to the suite
	Span   time.Duration // of one round; 0 leaves it to the suite

	Full      bool // the whole grid, not a sample of it
	HeldOut   bool // shapes and sizes that nobody tunes to
	Interface bool // call through an interface
	Cells     bool // print every cell
}

// A Suite is a group of benchmarks with a report of its own.
type Suite struct {
	Name, About string
	// The names that the suite accepts in Options.
	Workloads, Shapes, Contenders []string

	Plan   func(Options) []Trial
	Report func(io.Writer, *Results, Options)
	Charts func(dir string, results *Results) error // nil if it has none
}

// Or returns the user's choice, or the defaults if there was none.
func Or[T any](chosen []T, defaults ...T) []T {
	if len(chosen) > 0 {
		return chosen
	}
	return defaults
}

// Among returns the known names that the user chose, in their known order, or
// the defaults if the user made no choice. A run of several suites may name
// some that are another suite's.
func Among(chosen, known []string, defaults ...string) []string {
	if len(chosen) == 0 {
		return defaults
	}
	return slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !slices.Contains(chosen, name) })
}

// Narrowed reports whether the user picked a part of the grid, which then runs
// in full.
func (o Options) Narrowed() bool {
	return len(o.Workloads)+len(o.Shapes)+len(o.Sizes)+len(o.Goroutines)+len(o.Holds)+len(o.Outsides) > 0
}

// Allows reports whether the user chose name, or made no choice.
func Allows(chosen []string, name string) bool {
	return len(chosen) == 0 || slices.Contains(chosen, name)
}
