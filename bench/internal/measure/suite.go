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

	Full      bool // every workload and goroutine count
	HeldOut   bool // shapes and sizes that nobody tunes to
	Interface bool // call through an interface
	Cells     bool // print every cell

	Programs string // the directory of the contenders' programs
	Against  string // another checkout of the library, or empty
	Profile  string // the file for a CPU profile, or empty
}

// A Suite is a group of benchmarks with a report of its own.
type Suite struct {
	Name, About string
	// The names that the suite accepts in Options.
	Workloads, Shapes, Contenders []string

	Plan   func(Options) []Trial
	Report func(io.Writer, *Results, Options)
	Charts func(dir string, results *Results) error // nil if it has none

	// A suite whose contenders are programs of their own builds them before any
	// suite runs, and stops them after its trials. Others leave these nil.
	Build func(Options, []Trial) error
	Stop  func() error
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

// Allows reports whether the user chose name, or made no choice.
func Allows(chosen []string, name string) bool {
	return len(chosen) == 0 || slices.Contains(chosen, name)
}
