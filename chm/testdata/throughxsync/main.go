// Command throughxsync reaches the map only through chm/xsync.
package main

import "github.com/concurrent/concurrent/chm/xsync"

var (
	numbers xsync.Map[int, int]
	words   xsync.Map[string, int]
)

//go:noinline
func use(number int, word string) {
	number, _ = numbers.Load(number)
	numbers.Store(number, number)
	numbers.Delete(number)
	number, _ = words.Load(word)
	words.Store(word, number)
	words.Delete(word)
}

//go:noinline
func sum() (total int) {
	for _, n := range words.All() {
		total += n
	}
	return total
}

func main() {
	use(sum(), "word")
	numbers.DeleteMatching(func(int, int) (bool, bool) { return true, false }) // links the sweep
}
