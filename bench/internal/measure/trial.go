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
	NsPerOp    = "ns/op"
	BytesPerOp = "B/op"
)

// A Reading is what one contender scored in one cell in one round.
type Reading struct {
	Ops    int
	Values map[string]float64 // by unit
}

// A Turn measures one contender once, and returns a reading for each cell of
// its trial. It keeps nothing of the contender's alive afterwards.
type Turn func(contender string) ([]Reading, error)

// A Trial is a few cells that share their set-up.
type Trial struct {
	Cells      []Cell
	Contenders []string
	Rounds     int
	// Prepare builds the inputs, which live only as long as the trial runs.
	Prepare func() Turn
}

// Single makes a trial of one cell.
func Single(cell Cell, contenders []string, rounds int, prepare func() func(contender string) (Reading, error)) Trial {
	return Trial{[]Cell{cell}, contenders, rounds, func() Turn {
		turn := prepare()
		return func(contender string) ([]Reading, error) {
			reading, err := turn(contender)
			return []Reading{reading}, err
		}
	}}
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
			readings, err := turn(contender)
			if err != nil {
				return fmt.Errorf("%s in %v: %w", contender, t.Cells[0], err)
			}
			for j, reading := range readings {
				results.Add(t.Cells[j], contender, reading)
			}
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
