package escape_test

import (
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/seam"
)

//go:noinline
func growStack(depth int) byte {
	var frame [1024]byte
	if depth > 0 {
		frame[depth] = growStack(depth - 1)
	}
	return frame[depth/2]
}

var set = func(p unsafe.Pointer) { *(*int)(p) = 7 }

func TestHiddenPointerFollowsItsStack(t *testing.T) {
	var got int
	var wg sync.WaitGroup
	wg.Go(func() { // a new goroutine has a small stack
		var local int
		hidden := escape.Hide(unsafe.Pointer(&local))
		growStack(200)
		set(hidden)
		got = local
	})
	wg.Wait()
	assert.Equal(t, 7, got)
}

func TestOnlyContentsMovesDataToTheHeap(t *testing.T) {
	if seam.Scheduled {
		t.Skip("this build hides nothing")
	}
	assert.Zero(t, testing.AllocsPerRun(5, func() { set(escape.Hide(unsafe.Pointer(new(int)))) }))
	assert.EqualValues(t, 1, testing.AllocsPerRun(5, func() {
		p := new([4]int)
		escape.Contents(&p)
	}))
}
