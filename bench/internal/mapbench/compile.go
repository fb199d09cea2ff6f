package mapbench

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

const (
	compilerMs = "compiler-ms"
	binaryKB   = "binary-KB"
)

// imports has the path of each contender's package, which declares a Map[K, V].
var imports = map[string]string{direct: library + "/chm", adapter: library + "/chm/xsync", baseline: "github.com/puzpuzpuz/xsync/v4"}

// Compile sets a program with one type of map against one with a cell's size more.
var Compile = measure.Suite{
	Name:       "compile",
	About:      "compiler time and binary size for each further instantiation",
	Contenders: compiled,
	Plan: func(o measure.Options) (trials []measure.Trial) {
		entrants := choose(o, compiled, compiled)
		for _, types := range measure.Or(o.Sizes, 10) {
			cell := measure.Cell{Workload: "instantiation", Size: min(types, mostTypes)}
			trials = append(trials, measure.Single(cell, entrants, cmp.Or(o.Rounds, 3), func() func(string) (measure.Reading, error) {
				return func(contender string) (reading measure.Reading, err error) {
					err = withWorkshop(checkoutOf(contender, o), func(w *workshop) error {
						reading, err = w.furtherCost(wayOf(contender, entrants[0]), cell.Size)
						return err
					})
					return reading, err
				}
			}))
		}
		return trials
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		printCells(w, "Compiler's CPU time for each further instantiation, ms", r, r.Cells, compilerMs)
		printCells(w, "Binary size for each further instantiation, KB", r, r.Cells, binaryKB)
	},
}

var compiled = slices.Concat(pair, []string{adapter})

const mostTypes = 200

func (w *workshop) furtherCost(way string, types int) (measure.Reading, error) {
	var costs [3]map[string]float64
	for i, n := range []int{1, 1, 1 + types} { // the first compiles the imports
		var err error
		if costs[i], err = w.cost(way, n); err != nil {
			return measure.Reading{}, err
		}
	}
	further := map[string]float64{}
	for unit := range costs[1] {
		further[unit] = (costs[2][unit] - costs[1][unit]) / float64(types)
	}
	return measure.Reading{Ops: types, Values: further}, nil
}

// cost compiles a program that uses so many types of map, and then links it.
func (w *workshop) cost(way string, types int) (map[string]float64, error) {
	const main = "programs/compile"
	if err := w.write(main+"/main.go", manyTypes(way, types)); err != nil {
		return nil, err
	}
	compiler, err := w.compile("list", "-export", module+"/"+main)
	if err != nil {
		return nil, err
	}
	binary := filepath.Join(w.scratch, "program")
	if _, err := w.compile("build", "-o", binary, module+"/"+main); err != nil {
		return nil, err
	}
	info, err := os.Stat(binary)
	if err != nil {
		return nil, err
	}
	return map[string]float64{
		compilerMs: (compiler.UserTime() + compiler.SystemTime()).Seconds() * 1000,
		binaryKB:   float64(info.Size()) / 1000,
	}, nil
}

// manyTypes is a program that calls the common methods of each type of map. No
// two have the same underlying value type, or the compiler would share their code.
func manyTypes(way string, types int) string {
	keys := []string{"string", "int64", "[16]byte", "struct{ name string; id int }"}
	constructor := "NewMap"
	if way == direct {
		constructor = "New"
	}
	var source strings.Builder
	// The random comment keeps the program out of Go's cache.
	fmt.Fprintf(&source, "package main // %s\nimport maps %q\nvar kept []any\nfunc main() {}\n", rand.Text(), imports[way])
	for i := range types {
		fmt.Fprintf(&source, `
type (key%[1]d = %[2]s; value%[1]d struct{ field%[1]d int; next *int })
func init() {
	m := maps.%[3]s[key%[1]d, value%[1]d]()
	var key key%[1]d
	value, _ := m.Load(key)
	m.Store(key, value)
	m.LoadOrStore(key, value)
	m.Range(func(key key%[1]d, _ value%[1]d) bool { m.Delete(key); return true })
	kept = append(kept, m)
}
`, i, keys[i%len(keys)], constructor)
	}
	return source.String()
}
