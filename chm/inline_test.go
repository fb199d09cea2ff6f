package chm_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/testmode"
)

// TestHotPathsMakeOnlyTheIntendedCalls reads the machine code, because inlining
// across packages can fail where the compiler reports that it can inline.
func TestHotPathsMakeOnlyTheIntendedCalls(t *testing.T) {
	if testing.Short() || runtime.GOARCH != "amd64" || testmode.Race || testmode.Checks || testmode.Tiny {
		t.Skip("one amd64 build is enough")
	}
	binary := filepath.Join(t.TempDir(), "caller")
	out, err := exec.Command("go", "build", "-o", binary, "./testdata/caller").CombinedOutput()
	require.NoError(t, err, "%s", out)

	find := []string{"short", "long", "boxed", "fields", "other", "EqualShort", "EqualBoxed", "Check", "search"}
	write := slices.Concat(find, []string{"fill", "lockContext", "release", "overwrite", "insert", "commit", "put"})
	const method = `chm\.\(\*Map\[go\.shape\.string,go\.shape\.int\]\)\.`
	callee := regexp.MustCompile(`CALL (?:github|main|sync|internal)\S*\.(\w+)(?:\[\S*\])?\(SB\)`)
	for symbol, allowed := range map[string][]string{
		method + `Load$`:        find,
		method + `Swap$`:        write,
		method + `LoadOrStore$`: write,
		method + `lockPresent$`: write,
		`chm\.Add\[go\.shape`:   write,
		method + `overwrite$`:   {"replace", "resize"},
		method + `insert$`:      {"overflow", "insertStray"},
		method + `remove$`:      {"tidy", "removeFromTree", "commit"},
		method + `commit$`:      {"addStriped", "resize"},
		`shape.*copyBins$`:      nil,
		`main\.sum$`:            {"startAnywhere", "next"},
	} {
		code, err := exec.Command("go", "tool", "objdump", "-s", symbol, binary).Output()
		require.NoError(t, err)
		require.Contains(t, string(code), "TEXT", symbol)
		for _, call := range callee.FindAllStringSubmatch(string(code), -1) {
			assert.Contains(t, allowed, call[1], symbol)
		}
		if symbol == `main\.sum$` || symbol == method+`Load$` {
			assert.NotRegexp(t, `CALL [A-Z0-9]+\s`, string(code), "%s calls a function value", symbol)
		}
	}
}
