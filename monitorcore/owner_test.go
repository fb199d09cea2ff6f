//go:build !chm_sched

package monitorcore

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/internal/monitor"
)

func TestEveryGoroutineIDSurvivesTheWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Int64Range(1, maxID).Draw(t, "id")
		others := rapid.Uint64().Draw(t, "other bits") &^ claimMask
		require.Equal(t, id, ownerOf(claimOf(id)|others))
	})
	assert.Panics(t, func() { claimOf(maxID + 1) })
}

func TestDisplacedHeaderNamesNoOwner(t *testing.T) {
	assert.Zero(t, ownerOf(monitor.MarkHeld|hashHeader(7)))
}

func TestIDsThatShareTheirLowPartAreDifferentOwners(t *testing.T) {
	const narrow, wide, wider = 7, 7 + 1<<lowIDBits, 7 + 1<<46
	var m Monitor
	for range 2 {
		require.NoError(t, m.lock(context.Background(), wide))
	}
	assert.Equal(t, Snapshot{State: Thin, Owner: wide, Depth: 2}, m.Inspect())
	for _, other := range []int64{narrow, wider} {
		assert.False(t, m.lockFast(other) || m.unlockFast(other))
		assert.False(t, m.tryLock(claimOf(other)))
		assert.Panics(t, func() { m.unlockSlow(other) })
	}
	m.unlockSlow(wide)
	m.unlockSlow(wide)
	assert.Zero(t, m.word.Load())
}
