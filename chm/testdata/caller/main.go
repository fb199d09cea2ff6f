// Command caller uses chm as a user's package does, importing nothing else.
package main

import "github.com/concurrent/concurrent/chm"

var words chm.Map[string, int]

//go:noinline
func sum() (total int) {
	for _, n := range words.All() {
		total += n
	}
	words.Range(func(_ string, n int) bool {
		total += n
		return true
	})
	return total
}

func main() {
	words.Store("a", chm.Add(&words, "b", 1))
	words.LoadOrStore("c", sum())
	words.Load("a")
	words.Delete("a")
}
