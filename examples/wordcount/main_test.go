package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeFiles(t *testing.T, texts map[string]string) (dir string) {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	return dir
}

func output(t *testing.T, top int, paths ...string) string {
	var out strings.Builder
	require.NoError(t, run(&out, paths, top, 16))
	return out.String()
}

func TestCountsAreExactAcrossManyFiles(t *testing.T) {
	texts := map[string]string{}
	for i := range 200 {
		texts[fmt.Sprintf("%d/%d.txt", i%7, i)] = fmt.Sprintf("the naïve, the\nsnake_case(the) only%d", i)
	}
	assert.Regexp(t, `^ +600  the\n +200  naïve\n +200  snake_case\n1200 words \(203 distinct\) from 200 files in .* words a second\n$`,
		output(t, 3, writeFiles(t, texts)))
}

func TestLongLinesAndEmptyFilesAreCounted(t *testing.T) {
	dir := writeFiles(t, map[string]string{"long": strings.Repeat("word ", 50_000), "empty": ""})
	assert.Contains(t, output(t, 10, filepath.Join(dir, "long"), filepath.Join(dir, "empty")), "50000 words (1 distinct) from 2 files")
}

func TestLinkedDirectoryIsEntered(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(writeFiles(t, map[string]string{"a": "one two"}), link); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	assert.Contains(t, output(t, 0, link), "2 words")
}

func TestBadInputIsNamed(t *testing.T) {
	assert.ErrorIs(t, run(io.Discard, []string{filepath.Join(t.TempDir(), "missing")}, 1, 1), fs.ErrNotExist)
	assert.ErrorContains(t, run(io.Discard, nil, -1, 1), "-top")
	assert.ErrorContains(t, run(io.Discard, nil, 1, 0), "-workers")
}
