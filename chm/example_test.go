package chm_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/concurrent/concurrent/chm"
)

func Example() {
	var counts chm.Map[string, int]
	var wg sync.WaitGroup
	for _, line := range []string{"to be", "or not", "to be"} {
		wg.Go(func() {
			for word := range strings.FieldsSeq(line) {
				chm.Add(&counts, word, 1)
			}
		})
	}
	wg.Wait()
	fmt.Println(maps.Collect(counts.All()))
	// Output: map[be:2 not:1 or:1 to:2]
}

func ExampleNew() {
	squares := chm.New[int, int](chm.WithCapacity(1000), chm.WithGrowOnly())
	for n := range 1000 {
		squares.Store(n, n*n)
	}
	stats := squares.Stats()
	fmt.Println(stats.Len, "entries,", stats.Grows, "resizes")
	// Output: 1000 entries, 0 resizes
}

func ExampleNewHashed() {
	type file struct {
		path   string
		digest uint64 // a hash of path, already at hand
	}
	sizes := chm.NewHashed[file, int](chm.Hasher[file]{
		Hash:    func(f file, seed uint64) uint64 { return f.digest ^ seed },
		Compare: func(a, b file) int { return cmp.Compare(a.path, b.path) },
	})
	readme := file{"README.md", maphash.String(maphash.MakeSeed(), "README.md")}
	sizes.Store(readme, 2048)
	fmt.Println(sizes.Load(readme))
	// Output: 2048 true
}

func ExampleMap_Load() {
	var ports chm.Map[string, int]
	ports.Store("https", 443)
	fmt.Println(ports.Load("https"))
	ports.Delete("https")
	fmt.Println(ports.Load("https"))
	// Output:
	// 443 true
	// 0 false
}

func ExampleMap_LoadOrStore() {
	var owners chm.Map[string, string]
	fmt.Println(owners.LoadOrStore("job", "first worker"))
	fmt.Println(owners.LoadOrStore("job", "second worker"))
	// Output:
	// first worker false
	// first worker true
}

func ExampleMap_LoadAndDelete() {
	var tickets chm.Map[string, int]
	tickets.Store("one-time code", 42)
	fmt.Println(tickets.LoadAndDelete("one-time code"))
	fmt.Println(tickets.LoadAndDelete("one-time code"))
	// Output:
	// 42 true
	// 0 false
}

func ExampleMap_Swap() {
	var versions chm.Map[string, int]
	fmt.Println(versions.Swap("schema", 1))
	fmt.Println(versions.Swap("schema", 2))
	// Output:
	// 0 false
	// 1 true
}

func ExampleMap_CompareAndSwap() {
	var states chm.Map[string, string]
	states.Store("job", "queued")
	fmt.Println(states.CompareAndSwap("job", "queued", "running"))
	fmt.Println(states.CompareAndSwap("job", "queued", "running"))
	// Output:
	// true
	// false
}

func ExampleMap_CompareAndDelete() {
	var leases chm.Map[string, string]
	leases.Store("printer", "new holder")
	fmt.Println(leases.CompareAndDelete("printer", "old holder"))
	fmt.Println(leases.CompareAndDelete("printer", "new holder"))
	// Output:
	// false
	// true
}

func ExampleMap_Compute() {
	var references chm.Map[string, int]
	references.Store("file", 2)
	release := func(count int, loaded bool) (int, chm.Op) {
		if !loaded || count == 1 {
			return 0, chm.Remove
		}
		return count - 1, chm.Update
	}
	fmt.Println(references.Compute("file", release))
	fmt.Println(references.Compute("file", release))
	// Output:
	// 1 true
	// 0 false
}

func ExampleMap_Merge() {
	var best chm.Map[string, int]
	for _, score := range []int{70, 95, 80} {
		fmt.Println(best.Merge("level 1", score, func(old, score int) int { return max(old, score) }))
	}
	// Output:
	// 70
	// 95
	// 95
}

func ExampleAdd() {
	var seconds chm.Map[string, float64]
	chm.Add(&seconds, "query", 0.25)
	fmt.Println(chm.Add(&seconds, "query", 0.5))
	// Output: 0.75
}

// A loader holds no lock, so it may load other keys of the same map.
func ExampleMap_LoadOrCompute() {
	var memo chm.Map[int, int]
	var fibonacci func(n int) int
	fibonacci = func(n int) int {
		if n < 2 {
			return n
		}
		value, _ := memo.LoadOrCompute(n, func() int { return fibonacci(n-1) + fibonacci(n-2) })
		return value
	}
	fmt.Println(fibonacci(46))
	// Output: 1836311903
}

func ExampleMap_LoadOrComputeContext() {
	var parsed chm.Map[string, int]
	for _, text := range []string{"42", "42", "many"} {
		fmt.Println(parsed.LoadOrComputeContext(context.Background(), text, func(context.Context) (int, error) {
			return strconv.Atoi(text)
		}))
	}
	fmt.Println(parsed.Len())
	// Output:
	// 42 false <nil>
	// 42 true <nil>
	// 0 false strconv.Atoi: parsing "many": invalid syntax
	// 1
}

func ExampleLoadBytes() {
	var handlers chm.Map[string, string]
	handlers.Store("GET", "read")
	request := []byte("GET /index.html")
	fmt.Println(chm.LoadBytes(&handlers, request[:3]))
	// Output: read true
}

func ExampleSet() {
	var seen chm.Set[string]
	for _, page := range []string{"/", "/about", "/"} {
		if seen.Add(page) {
			fmt.Println("visit", page)
		}
	}
	fmt.Println(seen.Contains("/about"), slices.Sorted(seen.All()))
	// Output:
	// visit /
	// visit /about
	// true [/ /about]
}

func ExampleBytesHasher() {
	sizes := chm.NewHashed[[]byte, int](chm.BytesHasher())
	buffer := []byte("gopher")
	sizes.Store(bytes.Clone(buffer), 6) // the map keeps the slice that it is given

	fmt.Println(sizes.Load(buffer)) // a look-up needs no copy
	copy(buffer, "badger")
	fmt.Println(sizes.Load(buffer))
	// Output:
	// 6 true
	// 0 false
}

// wordsHasher hashes and compares lists of words.
type wordsHasher struct{}

func (wordsHasher) Equal(a, b []string) bool { return slices.Equal(a, b) }

func (wordsHasher) Hash(h *maphash.Hash, words []string) {
	for _, word := range words {
		maphash.WriteComparable(h, word)
	}
}

func ExampleHasherOf() {
	pairs := chm.NewHashed[[]string, int](chm.HasherOf[[]string](wordsHasher{}))
	words := strings.Fields("to be or not to be")
	for i := range len(words) - 1 {
		pairs.Merge(words[i:i+2], 1, func(old, one int) int { return old + one })
	}
	fmt.Println(pairs.Load([]string{"to", "be"}))
	// Output: 2 true
}

// A cache of bounded size. When it is too full it draws a few entries, and evicts
// the one that was used longest ago. For expiry, weights and a better policy, use
// a real cache such as github.com/maypok86/otter.
func ExampleMap_Random() {
	const limit, samples = 100, 5
	type item struct {
		square int
		usedAt atomic.Int64
	}
	var (
		cache chm.Map[int, *item]
		clock atomic.Int64
	)
	evict := func() {
		victimKey, victim, ok := cache.Random()
		for i := 1; ok && i < samples; i++ {
			if key, other, found := cache.Random(); found && other.usedAt.Load() < victim.usedAt.Load() {
				victimKey, victim = key, other
			}
		}
		cache.CompareAndDelete(victimKey, victim) // unless it has been replaced
	}
	square := func(n int) int {
		it, loaded := cache.LoadOrCompute(n, func() *item { return &item{square: n * n} })
		it.usedAt.Store(clock.Add(1))
		for !loaded && cache.Len() > limit {
			evict()
		}
		return it.square
	}

	for n := range 1000 {
		square(n)
	}
	fmt.Println(square(12), cache.Len())
	// Output: 144 100
}

// Workers share out a set of jobs, and each job goes to one of them.
func ExampleMap_Pop() {
	pending := chm.Collect(maps.All(map[string]int{"a.txt": 120, "b.txt": 30, "c.txt": 50}))
	var (
		total atomic.Int64
		wg    sync.WaitGroup
	)
	for range 2 {
		wg.Go(func() {
			for _, size, ok := pending.Pop(); ok; _, size, ok = pending.Pop() {
				total.Add(int64(size))
			}
		})
	}
	wg.Wait()
	fmt.Println(total.Load(), pending.Len())
	// Output: 200 0
}
