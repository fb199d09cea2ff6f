package report

import (
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/perf/benchfmt"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// Machine describes what the figures were measured on.
func Machine() string {
	return fmt.Sprintf("%s %s/%s, %s, GOMAXPROCS %d", runtime.Version(), runtime.GOOS, runtime.GOARCH, cpuid.CPU.BrandName, runtime.GOMAXPROCS(0))
}

// Benchmarks writes every round in the format of go test -bench. The contender
// is the key /impl, so benchstat -col /impl sets the contenders side by side.
func Benchmarks(w io.Writer, suite string, r *measure.Results) error {
	writer := benchfmt.NewWriter(w)
	var config []benchfmt.Config
	for _, pair := range [][2]string{{"goos", runtime.GOOS}, {"goarch", runtime.GOARCH}, {"cpu", cpuid.CPU.BrandName}, {"suite", suite}} {
		config = append(config, benchfmt.Config{Key: pair[0], Value: []byte(pair[1]), File: true})
	}
	for _, cell := range r.Cells {
		for _, contender := range r.Contenders {
			name := fmt.Sprintf("%v/impl=%s-%d", cell, contender, runtime.GOMAXPROCS(0))
			for _, reading := range r.Rounds(cell, contender) {
				result := benchfmt.Result{Config: config, Name: benchfmt.Name(strings.ToUpper(name[:1]) + name[1:]), Iters: reading.Ops}
				for _, unit := range slices.Sorted(maps.Keys(reading.Values)) {
					result.Values = append(result.Values, benchfmt.Value{Value: reading.Values[unit], Unit: unit})
				}
				if err := writer.Write(&result); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
