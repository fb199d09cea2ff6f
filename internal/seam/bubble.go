package seam

import (
	"bytes"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"
)

// Bubble identifies a bubble of testing/synctest. A sleep lets a bubble's clock
// run only if it is durable, and the runtime ends the program if a durable sleep
// is woken from outside. So sleeper and waker must know where each other is. The
// runtime tells that only in a stack trace, which nothing reads outside a bubble.
type Bubble uint32

const (
	// NoBubble is where an ordinary goroutine runs.
	NoBubble Bubble = 0
	// UnknownBubble may be any bubble, or none.
	UnknownBubble = ^NoBubble
)

// Same reports whether b and other are known to be one bubble.
func (b Bubble) Same(other Bubble) bool { return b == other && b != NoBubble && b != UnknownBubble }

var (
	bubblesInUse atomic.Bool
	// ordinary remembers goroutines that are in no bubble, and so never will be.
	// Reading the clock takes as long as all the rest of joining a load.
	ordinary [2048]atomic.Int64
)

// CurrentBubble returns the calling goroutine's bubble.
func CurrentBubble() Bubble {
	id := GoID()
	known := &ordinary[uint64(id)%uint64(len(ordinary))]
	if known.Load() == id {
		return NoBubble
	}
	// Only a bubble's clock has no monotonic reading.
	if now := time.Now(); now != now.Round(0) {
		known.Store(id)
		return NoBubble
	}
	bubblesInUse.Store(true)
	header := make([]byte, 128)
	return parseBubble(header[:runtime.Stack(header, false)])
}

// CurrentBubbleIfCheap is CurrentBubble once that has found any bubble. Until
// then it is UnknownBubble, and costs next to nothing.
func CurrentBubbleIfCheap() Bubble {
	if bubblesInUse.Load() {
		return CurrentBubble()
	}
	return UnknownBubble
}

// BubbleOf returns another goroutine's bubble. It stops the world.
func BubbleOf(goroutine int64) Bubble {
	traces := make([]byte, 1<<16)
	n := runtime.Stack(traces, true)
	for ; n == len(traces); n = runtime.Stack(traces, true) {
		traces = make([]byte, 4*n)
	}
	start := []byte("goroutine " + strconv.FormatInt(goroutine, 10) + " ")
	for line := range bytes.Lines(traces[:n]) {
		if bytes.HasPrefix(line, start) {
			return parseBubble(line)
		}
	}
	return UnknownBubble
}

// parseBubble reads a header such as "goroutine 7 [running, synctest bubble 2]:".
func parseBubble(trace []byte) Bubble {
	_, rest, _ := bytes.Cut(trace, []byte("synctest bubble "))
	digits := rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]
	id, err := strconv.ParseUint(string(digits), 10, 32)
	if err != nil {
		return UnknownBubble
	}
	return Bubble(id)
}
