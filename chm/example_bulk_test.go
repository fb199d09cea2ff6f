package chm_test

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/concurrent/concurrent/chm"
)

func ExampleCollect() {
	names := chm.Collect(slices.All([]string{"zero", "one"}))
	fmt.Println(names.Load(1))
	// Output: one true
}

func ExampleMap_All() {
	stock := chm.Collect(maps.All(map[string]int{"bolts": 3, "nuts": 7}))
	for item, count := range stock.All() {
		fmt.Println(item, count)
	}
	// Unordered output:
	// bolts 3
	// nuts 7
}

func ExampleMap_Keys() {
	stock := chm.Collect(maps.All(map[string]int{"bolts": 3, "nuts": 7}))
	fmt.Println(slices.Sorted(stock.Keys()), slices.Sorted(stock.Values()))
	// Output: [bolts nuts] [3 7]
}

// Range holds no lock, so its callback may write to the map.
func ExampleMap_Range() {
	pending := chm.Collect(slices.All([]string{"build", "test"}))
	pending.Range(func(id int, job string) bool {
		fmt.Println("run", job)
		pending.Delete(id)
		return true
	})
	fmt.Println(pending.Len(), "left")
	// Unordered output:
	// run build
	// run test
	// 0 left
}

func ExampleMap_Insert() {
	var settings chm.Map[string, int]
	settings.Insert(maps.All(map[string]int{"retries": 3, "timeout": 30}))
	settings.Insert(maps.All(map[string]int{"timeout": 5}))
	fmt.Println(maps.Collect(settings.All()))
	// Output: map[retries:3 timeout:5]
}

func ExampleMap_Clone() {
	live := chm.Collect(slices.All([]string{"a", "b"}))
	saved := live.Clone()
	live.Clear()
	fmt.Println(live.Len(), saved.Len())
	// Output: 0 2
}

func ExampleMap_DeleteFunc() {
	idleMinutes := chm.Collect(maps.All(map[string]int{"a": 2, "b": 45, "c": 90}))
	fmt.Println(idleMinutes.DeleteFunc(func(_ string, idle int) bool { return idle > 30 }))
	fmt.Println(maps.Collect(idleMinutes.All()))
	// Output:
	// 2
	// map[a:2]
}

func ExampleMap_UpdateAll() {
	hits := chm.Collect(maps.All(map[string]int{"/": 80, "/about": 6}))
	hits.UpdateAll(func(_ string, n int) int { return n / 2 })
	fmt.Println(maps.Collect(hits.All()))
	// Output: map[/:40 /about:3]
}

func ExampleMap_ComputeAll() {
	ticksLeft := chm.Collect(maps.All(map[string]int{"a": 1, "b": 5}))
	ticksLeft.ComputeAll(func(_ string, left int) (value int, op chm.Op, stop bool) {
		if left == 1 {
			return 0, chm.Remove, false
		}
		return left - 1, chm.Update, false
	})
	fmt.Println(maps.Collect(ticksLeft.All()))
	// Output: map[b:4]
}

func ExampleMap_LoadMany() {
	names := chm.Collect(slices.All([]string{"zero", "one", "two"}))
	keys := []int{2, 9, 0}
	values, found := make([]string, len(keys)), make([]bool, len(keys))
	hits := names.LoadMany(keys, values, found)
	fmt.Printf("%d %q %v\n", hits, values, found)
	// Output: 2 ["two" "" "zero"] [true false true]
}

func ExampleForEach() {
	balances := chm.Collect(maps.All(map[string]int{"rent": 900, "food": -20}))
	fmt.Println(chm.ForEach(context.Background(), balances, 0, func(account string, balance int) error {
		if balance < 0 {
			return fmt.Errorf("%s is overdrawn", account)
		}
		return nil
	}))
	// Output: food is overdrawn
}

func ExampleSearch() {
	ports := chm.Collect(maps.All(map[string]int{"http": 80, "https": 443, "ssh": 22}))
	fmt.Println(chm.Search(context.Background(), ports, 0, func(service string, port int) (string, bool) {
		return service, port == 22
	}))
	// Output: ssh true <nil>
}

func ExampleReduce() {
	files := chm.Collect(maps.All(map[string]string{"a.txt": "hello", "b.txt": "go"}))
	fmt.Println(chm.Reduce(context.Background(), files, 0, 0,
		func(_, text string) int { return len(text) },
		func(a, b int) int { return a + b }))
	// Output: 7 <nil>
}
