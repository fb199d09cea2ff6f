// Package watch runs goroutines that may panic, exit or hang, and turns each
// of those into an error.
package watch

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"time"
)

const (
	tick = 25 * time.Millisecond
	// grace is the patience left for the others once a goroutine has failed:
	// it may have died with a lock held.
	grace = 4 * tick
)

// A Crash is a goroutine that panicked or called runtime.Goexit.
type Crash struct {
	Cause string
	Stack string
}

func (c *Crash) Error() string { return c.Cause + "\n\n" + c.Stack }

// A Hang is a group of goroutines that stopped making progress.
type Hang struct {
	Patience time.Duration
	Stacks   string
}

func (h *Hang) Error() string {
	return fmt.Sprintf("hang: no call returned for %v\n\n%s", h.Patience, h.Stacks)
}

// A Dog watches groups of goroutines.
type Dog struct {
	// Progress returns a number that changes while work is getting done.
	Progress func() int64
	// Patience is how long Progress may stand still.
	Patience time.Duration
}

// Run calls f on n goroutines and waits for them. It returns the first error
// from f, a *Crash or a *Hang, and cancels f's context when it has one.
// Goroutines that hang are left behind.
func (d Dog) Run(ctx context.Context, n int, f func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan error, n)
	for i := range n {
		go guard(results, func() error { return f(ctx, i) })
	}

	// Idle time is counted in ticks received, not read off the clock, so that
	// a process that was starved or suspended is not taken for a hung one.
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var first error
	var idle time.Duration
	seen := d.Progress()
	for n > 0 {
		select {
		case err := <-results:
			n--
			if first == nil && err != nil {
				first = err
				cancel()
			}
		case <-ticker.C:
			idle += tick
			if now := d.Progress(); now != seen {
				seen, idle = now, 0
			}
			if first != nil && idle >= grace {
				return first
			}
			if first == nil && idle >= d.Patience {
				return &Hang{d.Patience, stacks()}
			}
		}
	}
	return first
}

func guard(results chan<- error, f func() error) {
	var err error
	returned := false
	defer func() {
		if value := recover(); value != nil {
			err = &Crash{fmt.Sprintf("panic: %v", value), string(debug.Stack())}
		} else if !returned {
			err = &Crash{"a call ended its goroutine with runtime.Goexit", string(debug.Stack())}
		}
		results <- err
	}()
	err = f()
	returned = true
}

// stacks returns every goroutine's stack, the watched ones first. The rest
// matter when the code under test has goroutines of its own.
func stacks() string {
	var dump strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // a Builder cannot fail
	var watched, others []string
	for stack := range strings.SplitSeq(strings.TrimSpace(dump.String()), "\n\n") {
		switch {
		case strings.Contains(stack, "watch.guard("):
			watched = append(watched, stack)
		case !strings.Contains(stack, "watch.stacks("):
			others = append(others, stack)
		}
	}
	return strings.Join(append(watched, others...), "\n\n")
}
