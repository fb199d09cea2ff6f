// Command throughwrapper reaches the map only through a generic type in another package.
package main

import "github.com/concurrent/concurrent/chm/testdata/cache"

var (
	numbers cache.Cache[int, int]
	words   cache.Cache[string, int]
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

func main() { use(sum(), "word") }
