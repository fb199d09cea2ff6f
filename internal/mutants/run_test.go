package mutants

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var mutate = flag.Bool("mutate", false, "build each mutant and require its test to fail")

const moduleRoot = "../.."

type mutant struct {
	name string
	// The scheduled test that must fail: its package's folder and its name.
	folder, test string
	edits        []edit
}

// edit replaces text that occurs once in a file. Any run of white space in old
// matches any other, so that a pattern survives a change of indentation.
type edit struct{ file, old, replacement string }

// sources returns the mutated text of each file that m touches.
func (m mutant) sources(t *testing.T) map[string]string {
	sources := map[string]string{}
	for _, e := range m.edits {
		if sources[e.file] == "" {
			text, err := os.ReadFile(filepath.Join(moduleRoot, e.file))
			require.NoError(t, err)
			sources[e.file] = string(text)
		}
		pattern := regexp.MustCompile(strings.Join(strings.Fields(regexp.QuoteMeta(e.old)), `\s+`))
		if n := len(pattern.FindAllString(sources[e.file], -1)); n != 1 {
			t.Fatalf("%s has %d matches, not 1, for this mutant's pattern; bring it up to date:\n%s", e.file, n, e.old)
		}
		sources[e.file] = pattern.ReplaceAllLiteralString(sources[e.file], e.replacement)
	}
	return sources
}

// overlay writes m's files, and returns the path to give to go's -overlay flag.
func (m mutant) overlay(t *testing.T) string {
	write := func(name string, data []byte) string {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		return path
	}
	// No mutant needs these scenarios, whose many types of map are half of a build.
	replace := map[string]string{scenarios + "/typed_test.go": ""}
	for file, text := range m.sources(t) {
		replace[file] = write(filepath.Base(file), []byte(text))
	}
	description, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	return write("overlay.json", description)
}

func allMutants() []mutant { return slices.Concat(mapMutants, loadMutants, lockMutants) }

func TestEveryPatternMatchesOnce(t *testing.T) {
	for _, m := range allMutants() {
		t.Run(m.name, func(t *testing.T) { require.NotEmpty(t, m.sources(t)) })
	}
}

// verdict matches only the scheduler's report of a fault. A mutant that does
// not compile, or merely times out, has not been caught.
var (
	verdict = regexp.MustCompile(`\.go:\d+: (assertion|panic|deadlock|livelock|not lock-free): .*`)
	replay  = regexp.MustCompile(`replay with: .*`)
)

func TestEveryMutantIsCaught(t *testing.T) {
	if !*mutate {
		t.Skip("needs -mutate")
	}
	for _, m := range allMutants() {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "go", "test", "-tags=chm_sched", "-overlay="+m.overlay(t),
				"-vet=off", "-ldflags=-w", "-count=1", "-failfast", "-timeout=2m",
				"-run=^"+strings.ReplaceAll(m.test, "/", "$/^")+"$", "./"+m.folder)
			cmd.Dir = moduleRoot
			output, err := cmd.CombinedOutput()
			require.Error(t, err, "the mutant survives %s:\n%s", m.test, output)
			found := verdict.Find(output)
			require.NotNil(t, found, "the run failed, but the scheduler found no fault:\n%s", output)
			t.Logf("%s\n%s", found, replay.Find(output))
		})
	}
}
