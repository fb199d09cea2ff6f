package seam

import (
	"sync"
	"sync/atomic"
)

// ownerSleep is one call of SleepWhileOwned.
type ownerSleep struct {
	owner  int64
	bubble Bubble
	wake   chan struct{}
}

var (
	ownerSleepCount atomic.Int32
	ownerSleeps     sync.Map // a set of *ownerSleep
)

// SleepWhileOwned sleeps durably while word names the goroutine owner, until that
// calls Disowned or done is closed. It returns false, without sleeping, if owner
// is not in the caller's bubble and so could not wake it.
func SleepWhileOwned(word *Uint64, owner uint64, bubble Bubble, done <-chan struct{}) (inside bool) {
	sleep := &ownerSleep{int64(owner), bubble, make(chan struct{}, 1)}
	ownerSleeps.Store(sleep, nil)
	ownerSleepCount.Add(1)
	// BubbleOf stops the world, which drains the owner's store buffer. So either the
	// word shows that the owner has let go, or its Disowned will see the count.
	if inside = bubble.Same(BubbleOf(sleep.owner)); inside && word.Load() == owner {
		select {
		case <-sleep.wake:
		case <-done:
		}
	}
	ownerSleepCount.Add(-1)
	ownerSleeps.Delete(sleep)
	return inside
}

// Disowned follows the calling goroutine's clearing of a word that named it.
func Disowned() {
	if ownerSleepCount.Load() != 0 {
		wakeOwnerSleeps()
	}
}

func wakeOwnerSleeps() {
	for key := range ownerSleeps.Range {
		if sleep, _ := key.(*ownerSleep); sleep.owner == GoID() && sleep.bubble == CurrentBubble() {
			select {
			case sleep.wake <- struct{}{}:
			default:
			}
		}
	}
}
