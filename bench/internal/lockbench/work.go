package lockbench

import (
	"sync"
	"time"
)

// work keeps a processor busy without touching memory. It inlines, so no work
// costs no call.
func work(steps int) {
	if steps > 0 {
		multiply(steps) //nolint:staticcheck // the time that it takes is its purpose
	}
}

// multiply chains its steps, so that the processor cannot overlap them.
//
//go:noinline
func multiply(steps int) int {
	x := steps
	for range steps {
		x = x*x + 1
	}
	return x
}

// stepTime is the nanoseconds that a step of work takes when undisturbed.
var stepTime = sync.OnceValue(func() float64 {
	const steps = 1 << 21
	best := time.Hour
	for range 5 {
		start := time.Now()
		work(steps)
		best = min(best, time.Since(start))
	}
	return float64(max(best, 1)) / steps
})

func stepsFor(d time.Duration) int { return int(float64(d) / stepTime()) }
