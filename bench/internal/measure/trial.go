// Package measure runs contenders by turns, times them and keeps their readings.
package measure

import (
	"fmt"
	"runtime"
	"strings"
	"time"
)

// A Cell is one point of a benchmark's grid. Fields that do not apply are zero.
type Cell struct {
	Workload   string
	Shape      string
	Size       int
	Goroutines int
	Hold       time.Duration // work done with a lock held
	Outside    time.Duration // work done between acquisitions
}

// String names the cell as a Go sub-benchmark would.
func (c Cell) String() string {
	var name strings.Builder
	name.WriteString(c.Workload)
	writeField(&name, "shape", c.Shape)
	writeField(&name, "size", c.Size)
	writeField(&name, "goroutines", c.Goroutines)
	writeField(&name, "hold", c.Hold)
	writeField(&name, "outside", c.Outside)
	return name.String()
}

func writeField[T comparable](name *strings.Builder, key string, value T) {
	var zero T
	if value != zero {
		fmt.Fprintf(name, "/%s=%v", key, value)
	}
}

// The units that several suites share.
const (
	NsPerOp     = "ns/op"
	BytesPerOp  = "B/op"
	Collections = "collections"
)

// A Reading is what one contender scored in one cell in one round.
type Reading struct {
	Ops    int
	Values map[string]float64 // by unit
}

// A Trial is the rounds of one cell.
type Trial struct {
	Cell       Cell
	Contenders []string
	Rounds     int
	// Prepare builds the inputs, which live only as long as the trial runs. Each
	// call of its result is one turn: it measures one contender once.
	Prepare func() func(contender string) (Reading, error)
}

// Single makes a trial.
func Single(cell Cell, contenders []string, rounds int, prepare func() func(contender string) (Reading, error)) Trial {
	return Trial{cell, contenders, rounds, prepare}
}

// Turns is how often Run will call its afterTurn.
func (t Trial) Turns() int { return t.Rounds * len(t.Contenders) }

// Run gives each contender a turn in each round, and adds the readings to
// results. The order rotates, so that nobody always follows the same rival.
func (t Trial) Run(results *Results, afterTurn func()) error {
	turn := t.Prepare()
	for round := range t.Rounds {
		for i := range t.Contenders {
			contender := t.Contenders[(i+round)%len(t.Contenders)]
			reading, err := turn(contender)
			if err != nil {
				return fmt.Errorf("%s in %v: %w", contender, t.Cell, err)
			}
			results.Add(t.Cell, contender, reading)
			afterTurn()
		}
	}
	return nil
}

// Expect returns an error unless a contender gave the right result.
func Expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("wrong result: %s is %v, want %v", what, got, want)
	}
	return nil
}

// LiveBytes collects the garbage and returns the size of what is left.
func LiveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
