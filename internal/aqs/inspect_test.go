//go:build !chm_sched

package aqs

import (
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
)

func TestRegistryForgetsOnlyTheQueuesThatAreGone(t *testing.T) {
	const batches, batch = 10, 100
	kept := new(queue)
	register(kept)
	for range batches {
		for range batch {
			register(new(queue))
		}
		runtime.GC()
	}
	assert.Less(t, len(registry.queues), 4*batch)
	assert.True(t, slices.Contains(registry.queues, weak.Make(kept)))
}
