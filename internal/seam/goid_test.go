//go:build !chm_sched

package seam

import (
	"sync"
	"testing"

	"github.com/petermattis/goid"
	"github.com/stretchr/testify/assert"
)

func TestThisReleaseUsesTheFastID(t *testing.T) {
	assert.True(t, goidWorks, "goid misreads this release, so the locks are slow; upgrade it")
}

func TestWrongFastIDIsNoticed(t *testing.T) {
	here := idFromStack()
	assert.False(t, readsIDs(func() int64 { return here }), "right for one goroutine only")
	assert.False(t, readsIDs(func() int64 { return idFromStack() + 1 }))
	assert.True(t, readsIDs(idFromStack))
}

func TestWrongFastIDIsReplacedByTheRightOne(t *testing.T) {
	defer func(works bool) { goidWorks = works }(goidWorks)
	goidWorks = false
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			assert.Equal(t, goid.Get(), GoID())
			assert.Equal(t, goid.Get(), firstThatWorks(func() int64 { return -1 }, idFromStack))
		})
	}
	wg.Wait()
}
