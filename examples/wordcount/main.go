// Command wordcount counts the words of many files at once in one shared
// chm.Map, and prints the commonest words and the rate.
//
//	go run ./examples/wordcount [-top n] [-workers n] [file or directory ...]
//
// With no arguments it reads the installed Go source tree.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/concurrent/concurrent/chm"
)

func main() {
	top := flag.Int("top", 10, "how many words to print")
	workers := flag.Int("workers", 64, "how many files to read at once")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: wordcount [flags] [file or directory ...]\nCounts words, by default in the Go source tree.")
		flag.PrintDefaults()
	}
	flag.Parse()
	paths := flag.Args()
	if len(paths) == 0 {
		paths = []string{filepath.Join(build.Default.GOROOT, "src")}
	}
	if err := run(os.Stdout, paths, *top, *workers); err != nil {
		fmt.Fprintln(os.Stderr, "wordcount:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, paths []string, top, workers int) error {
	if top < 0 {
		return errors.New("-top must not be negative")
	}
	if workers < 1 {
		return errors.New("-workers must be at least 1")
	}
	files, err := listFiles(paths)
	if err != nil {
		return err
	}

	var words counter
	start := time.Now()
	if err := words.addFiles(files, workers); err != nil {
		return err
	}
	elapsed := time.Since(start)

	ranking, total := words.ranking()
	for _, t := range ranking[:min(top, len(ranking))] {
		fmt.Fprintf(out, "%10d  %s\n", t.count, t.word)
	}
	_, err = fmt.Fprintf(out, "%d words (%d distinct) from %d files in %v: %.1f million words a second\n",
		total, len(ranking), len(files), elapsed.Round(time.Millisecond), float64(total)/1e6/elapsed.Seconds())
	return err
}

// A counter tallies words from any number of goroutines.
type counter struct {
	counts chm.Map[string, *atomic.Int64]
}

func (c *counter) add(word []byte) {
	// Only a word's first sighting pays for a string.
	count, ok := chm.LoadBytes(&c.counts, word)
	if !ok {
		count, _ = c.counts.LoadOrStore(string(word), new(atomic.Int64))
	}
	count.Add(1)
}

// addFiles reads several files at once, and stops at the first error.
func (c *counter) addFiles(files []string, workers int) error {
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(workers, len(files)) {
		readers.Go(func() {
			for i := next.Add(1); i <= int64(len(files)) && ctx.Err() == nil; i = next.Add(1) {
				if err := c.addFile(files[i-1]); err != nil {
					fail(err)
				}
			}
		})
	}
	readers.Wait()
	return context.Cause(ctx)
}

func (c *counter) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		for word := range bytes.FieldsFuncSeq(lines.Bytes(), separatesWords) {
			c.add(word)
		}
	}
	return lines.Err()
}

func separatesWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_'
}

type tally struct {
	word  string
	count int64
}

// ranking returns the words, commonest first, and the sum of their counts.
func (c *counter) ranking() (ranking []tally, total int64) {
	for word, count := range c.counts.All() {
		ranking = append(ranking, tally{word, count.Load()})
		total += count.Load()
	}
	slices.SortFunc(ranking, func(a, b tally) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.word, b.word))
	})
	return ranking, total
}

// listFiles replaces each directory in paths with the regular files below it.
func listFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		// The separator makes WalkDir enter a path that is a symbolic link.
		err = filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
