package xsync_test

import (
	"fmt"
	"strconv"

	"github.com/concurrent/concurrent/chm/xsync" // was github.com/puzpuzpuz/xsync/v4
)

func Example() {
	stock := xsync.NewMap[string, int](xsync.WithPresize(100))
	stock.Store("bolts", 1)
	stock.Store("nuts", 7)

	takeOne := func(left int, _ bool) (int, xsync.ComputeOp) {
		if left <= 1 {
			return 0, xsync.DeleteOp
		}
		return left - 1, xsync.UpdateOp
	}
	fmt.Println(stock.Compute("nuts", takeOne))
	fmt.Println(stock.Compute("bolts", takeOne))
	fmt.Println(xsync.ToPlainMap(stock))
	// Output:
	// 6 true
	// 1 false
	// map[nuts:6]
}

func ExampleMap_LoadOrCompute() {
	numbers := xsync.NewMap[string, int]()
	for _, text := range []string{"42", "42", "many"} {
		fmt.Println(numbers.LoadOrCompute(text, func() (int, bool) {
			n, err := strconv.Atoi(text)
			return n, err != nil
		}))
	}
	fmt.Println(numbers.Size())
	// Output:
	// 42 false
	// 42 true
	// 0 false
	// 1
}
