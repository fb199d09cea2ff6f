//go:build !chm_sched

package seam

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

// This fails on a Go release that changes the clock of a bubble or the header of a trace.
func TestBubblesAreToldApart(t *testing.T) {
	outside := GoID()
	assert.Equal(t, NoBubble, CurrentBubble())
	var bubbles [2]Bubble
	for i := range bubbles {
		synctest.Test(t, func(t *testing.T) {
			bubbles[i] = CurrentBubble()
			neighbour := make(chan int64)
			go func() { neighbour <- GoID(); <-neighbour }()
			assert.True(t, bubbles[i].Same(BubbleOf(<-neighbour)))
			assert.True(t, bubbles[i].Same(CurrentBubbleIfCheap()))
			close(neighbour)
		})
	}
	assert.False(t, bubbles[0].Same(bubbles[1]))
	assert.False(t, bubbles[1].Same(BubbleOf(outside)))
}
