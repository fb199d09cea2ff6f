package monitorcore_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/concurrent/concurrent/monitorcore"
)

// The life of a monitor, from thin to inflated and back.
func ExampleMonitor_Inspect() {
	var m monitorcore.Monitor
	show := func(event string) {
		s := m.Inspect()
		fmt.Printf("%-12s %-8v depth %d, blocked %d, waiting %d\n", event, s.State, s.Depth, s.Blocked, s.Waiting)
	}
	show("new")
	m.Lock()
	show("locked")
	m.Lock()
	show("re-entered")

	var rival sync.WaitGroup
	rival.Go(func() {
		m.Lock()
		show("waiting")
		m.Notify()
		show("notified")
		m.Unlock()
	})
	for m.Inspect().Blocked == 0 {
		runtime.Gosched()
	}
	show("contended")

	m.Wait()
	rival.Wait()
	show("woken")
	m.Unlock()
	m.Unlock()
	show("unlocked")
	// Output:
	// new          unlocked depth 0, blocked 0, waiting 0
	// locked       thin     depth 1, blocked 0, waiting 0
	// re-entered   thin     depth 2, blocked 0, waiting 0
	// contended    inflated depth 2, blocked 1, waiting 0
	// waiting      inflated depth 1, blocked 0, waiting 1
	// notified     inflated depth 1, blocked 1, waiting 0
	// woken        thin     depth 2, blocked 0, waiting 0
	// unlocked     unlocked depth 0, blocked 0, waiting 0
}

// A wait with a timeout returns with the lock held.
func ExampleMonitor_WaitContext() {
	var m monitorcore.Monitor
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	m.Do(func() {
		fmt.Println(m.WaitContext(ctx))
		fmt.Println("depth", m.Inspect().Depth)
	})
	// Output:
	// context deadline exceeded
	// depth 1
}

// A bounded buffer, with a condition for each side.
func ExampleCondition() {
	const capacity = 2
	var (
		lock              monitorcore.ReentrantLock
		notFull, notEmpty = lock.NewCondition(), lock.NewCondition()
		buffer            []int
	)
	put := func(item int) {
		lock.Lock()
		defer lock.Unlock()
		for len(buffer) == capacity {
			notFull.Await()
		}
		buffer = append(buffer, item)
		notEmpty.Signal()
	}
	take := func() (item int) {
		lock.Lock()
		defer lock.Unlock()
		for len(buffer) == 0 {
			notEmpty.Await()
		}
		item, buffer = buffer[0], buffer[1:]
		notFull.Signal()
		return item
	}

	var producer sync.WaitGroup
	producer.Go(func() {
		for i := range 5 {
			put(i * i)
		}
	})
	fmt.Println(take(), take(), take(), take(), take())
	producer.Wait()
	// Output: 0 1 4 9 16
}

// A bias lasts until a second goroutine takes the lock.
func ExampleClass() {
	m := monitorcore.NewClass(monitorcore.ModeBiased).NewMonitor()
	m.Do(func() {})
	fmt.Println(m.Inspect().State)

	var rival sync.WaitGroup
	rival.Go(func() { m.Do(func() {}) })
	rival.Wait()
	fmt.Println(m.Inspect().State)
	// Output:
	// biased
	// unlocked
}

// A writer downgrades, so that no other writer comes between its write and its
// read. A reader may call code that reads again.
func ExampleReadWriteLock() {
	var (
		lock   monitorcore.ReadWriteLock
		prices = map[string]int{}
	)
	price := func(item string) int {
		lock.RLock()
		defer lock.RUnlock()
		return prices[item]
	}

	lock.Lock()
	prices["tea"], prices["cake"] = 3, 4
	lock.RLock()
	lock.Unlock()
	fmt.Println(price("tea") + price("cake"))

	var writer sync.WaitGroup
	writer.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
		defer cancel()
		fmt.Println(lock.LockContext(ctx))
	})
	writer.Wait()
	lock.RUnlock()
	// Output:
	// 7
	// context deadline exceeded
}
