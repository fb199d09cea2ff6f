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
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"github.com/concurrent/concurrent/bench/internal/lockbench"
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

var everyProgram = flag.Bool("programs", false, "build and run every contender of every suite, on every shape")

// quickContenders has the suites that plain tests run, each with contenders that compile quickly.
var quickContenders = map[string][]string{
	"map":       {"syncmap", "rwmutex"},
	"methods":   {"syncmap"},
	"memory":    {"rwmutex"},
	"footprint": {"rwmutex"},
	"growth":    {"rwmutex"},
	"locks":     lockbench.Contention.Contenders,
}

func TestEverySuiteRunsItsWorkloadsAndContenders(t *testing.T) {
	charts := t.TempDir()
	for _, suite := range allSuites {
		contenders := suite.Contenders
		if !*everyProgram {
			contenders = quickContenders[suite.Name]
		}
		if contenders == nil {
			continue
		}
		t.Run(suite.Name, func(t *testing.T) {
			args := []string{"-suites", suite.Name, "-sizes=20", "-goroutines=3", "-cells", "-charts", charts, "-contenders", strings.Join(contenders, ",")}
			if len(suite.Workloads) > 0 {
				args = append(args, "-workloads", strings.Join(suite.Workloads, ","))
			}
			if len(suite.Shapes) > 0 {
				args = append(args, "-shapes", suite.Shapes[0])
			}
			report, names := runBriefly(t, args...)
			assert.Contains(t, report, "│")
			for _, workload := range suite.Workloads {
				assert.True(t, anyHas(names, "/"+workload+"/"), workload)
			}
			for _, contender := range contenders {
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
	_, names := runBriefly(t, "-interface", "-full", "-shapes=int-int", "-sizes=1", "-goroutines=2", "-contenders=rwmutex")
	assert.Len(t, names, len(allSuites[0].Workloads))
	_, names = runBriefly(t, "-interface", "-suites=locks", "-workloads=uncontended,contended", "-goroutines=2", "-holds=0", "-outside=0")
	assert.Len(t, names, 2*10)
}

func TestPrebuiltProgramsNeedNoCompiler(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, run([]string{"-build", dir, "-shapes=int-int", "-contenders=rwmutex"}, io.Discard, io.Discard))
	t.Setenv("PATH", "")

	profile := filepath.Join(dir, "cpu.prof")
	_, names := runBriefly(t, "-prebuilt", dir, "-shapes=int-int", "-contenders=rwmutex", "-cpuprofile", profile,
		"-workloads=hit,overwrite,churn,fill", "-sizes=200001", "-goroutines=3", "-rounds=2")
	assert.Len(t, names, 4*2)
	written, err := os.ReadFile(profile)
	require.NoError(t, err)
	assert.NotEmpty(t, written)

	for args, message := range map[string]string{
		"-shapes=any-any -contenders=rwmutex": "not built for the shape any-any",
		"-shapes=int-int -contenders=xsync":   "xsync in hit/shape=int-int/size=10/goroutines=2: its program was not built",
	} {
		assert.ErrorContains(t, run(append(strings.Fields(args), "-prebuilt", dir), io.Discard, io.Discard), message)
	}
}

func needEveryProgram(t *testing.T) {
	if !*everyProgram {
		t.Skip("compiles for long: run with -programs")
	}
}

func TestEveryShapeRuns(t *testing.T) {
	needEveryProgram(t)
	shapes := allSuites[0].Shapes
	_, names := runBriefly(t, "-shapes", strings.Join(shapes, ","), "-workloads=miss,hot-read90", "-sizes=20", "-goroutines=1", "-contenders=chm,syncmap")
	assert.Len(t, names, len(shapes)*2*2)
}

func TestAgainstBuildsOnTheOtherCheckout(t *testing.T) {
	needEveryProgram(t)
	args := []string{"-shapes=int-int", "-workloads=hit", "-sizes=20", "-contenders=chm", "-against"}
	_, names := runBriefly(t, append(args, "..")...)
	assert.True(t, anyHas(names, "/impl=against-"))

	broken := t.TempDir()
	require.NoError(t, os.CopyFS(broken, fstest.MapFS{
		"go.mod":     {Data: []byte("module github.com/concurrent/concurrent\n")},
		"chm/map.go": {Data: []byte("package chm\n")},
	}))
	assert.ErrorContains(t, run(append(args, broken), io.Discard, io.Discard), "undefined: chm.Map")
}

func TestBadFlagsAreExplained(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing", "file")
	for args, message := range map[string]string{
		"-against " + missing:           "not a checkout of this library",
		"-build a -prebuilt a":          "do not go together",
		"-suites map,gc -cpuprofile a":  "one suite at a time",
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
