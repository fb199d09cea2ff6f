package main

import (
	"bytes"
	"encoding/xml"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"
)

// runBriefly runs the command and returns its report and the names in its
// benchmark lines. A contender's wrong result is an error from run.
func runBriefly(t *testing.T, args ...string) (report string, names []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lines.txt")
	var stdout bytes.Buffer
	require.NoError(t, run(append([]string{"-rounds=1", "-time=20us", "-benchstat", path}, args...), &stdout, io.Discard))

	lines, err := os.ReadFile(path)
	require.NoError(t, err)
	for reader := benchfmt.NewReader(bytes.NewReader(lines), path); reader.Scan(); {
		result, ok := reader.Result().(*benchfmt.Result)
		require.True(t, ok, "%v", reader.Result())
		assert.Positive(t, result.Iters, "%s", result.Name)
		for _, value := range result.Values {
			assert.False(t, math.IsNaN(value.Value) || math.IsInf(value.Value, 0), "%s %s", result.Name, value.Unit)
		}
		names = append(names, strings.ToLower(result.Name.String()))
	}
	return stdout.String(), names
}

func anyHas(names []string, part string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains("/"+name, part) })
}

func TestEverySuiteRunsItsWorkloadsAndContenders(t *testing.T) {
	charts := t.TempDir()
	for _, suite := range allSuites {
		t.Run(suite.Name, func(t *testing.T) {
			args := []string{"-suites", suite.Name, "-sizes=50", "-goroutines=3", "-cells", "-charts", charts, "-contenders", strings.Join(suite.Contenders, ",")}
			if len(suite.Shapes) > 0 {
				args = append(args, "-shapes=string-ptr")
			}
			report, names := runBriefly(t, args...)
			assert.Contains(t, report, "│")
			for _, workload := range suite.Workloads {
				assert.True(t, anyHas(names, "/"+workload+"/"), workload)
			}
			for _, contender := range suite.Contenders {
				assert.True(t, anyHas(names, "/impl="+contender+"-"), contender)
			}
		})
	}
	for _, name := range []string{"throughput", "growth", "memory", "lock-throughput", "lock-waits"} {
		svg, err := os.ReadFile(filepath.Join(charts, name+".svg"))
		require.NoError(t, err)
		assert.NoError(t, xml.Unmarshal(svg, new(struct{})), name)
	}
}

func TestEveryWorkloadRunsThroughAnInterface(t *testing.T) {
	_, names := runBriefly(t, "-interface", "-shapes=int-int", "-sizes=1", "-goroutines=2")
	assert.Len(t, names, len(allSuites[0].Workloads)*5)
	_, names = runBriefly(t, "-interface", "-suites=locks", "-workloads=uncontended,contended", "-goroutines=2", "-holds=0", "-outside=0")
	assert.Len(t, names, 2*11)
}

func TestEveryShapeRuns(t *testing.T) {
	shapes := allSuites[0].Shapes
	_, names := runBriefly(t, "-shapes", strings.Join(shapes, ","), "-workloads=miss,hot-read90", "-sizes=20", "-goroutines=1", "-contenders=chm,syncmap")
	assert.Len(t, names, len(shapes)*2*2)
}

func TestGoroutinesShareALargeMap(t *testing.T) {
	_, names := runBriefly(t, "-shapes=int-int", "-workloads=hit,overwrite,churn,fill", "-sizes=200001", "-goroutines=1,3", "-contenders=chm")
	assert.Len(t, names, 4*2)
}

func TestBadFlagsAreExplained(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing", "file")
	for args, message := range map[string]string{
		"-nosuch":                       "not defined: -nosuch",
		"-sizes 10, 20":                 `"" is not a whole number`,
		"-sizes 10 20":                  `unexpected argument "20"`,
		"-sizes 99999999999":            "from 1 to 50000000",
		"-goroutines 0":                 "from 1 to 10000",
		"-rounds -1":                    "from 1 to 1000",
		"-time 5":                       `"5" is not a duration`,
		"-suites all,lock":              `unknown suite "lock"`,
		"-workloads hits":               `unknown workload "hits": choose from churn,`,
		"-contenders mutex":             `unknown contender "mutex"`,
		"-suites locks -shapes int-int": "no shape to choose",
		"-shapes type-ptr -sizes 5000 -workloads hit": "nothing to measure",
		"-benchstat " + missing:                       "-benchstat: open",
		"-cpuprofile " + missing:                      "-cpuprofile: open",
	} {
		assert.ErrorContains(t, run(strings.Fields(args), io.Discard, io.Discard), message, args)
	}
}

func TestHelpNamesEverySuite(t *testing.T) {
	var help bytes.Buffer
	require.ErrorIs(t, run([]string{"-help"}, &help, io.Discard), flag.ErrHelp)
	for _, suite := range allSuites {
		assert.Contains(t, help.String(), suite.About)
	}
}
