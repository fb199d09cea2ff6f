//go:build !chm_sched

package monitorcore

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/waits"
)

func TestDumpTellsAMapWaitFromALaterOneThatReadsTheSame(t *testing.T) {
	w := waits.Wait{Holder: new(seam.Uint64), Subject: Thin}
	w.BeginUnchecked()
	defer w.End()
	seen := waits.Snapshot()
	require.Len(t, seen, 1)
	first := mapEdge(seen[0])
	assert.True(t, first.stillWaits())
	w.End()
	w.BeginUnchecked()
	assert.False(t, first.stillWaits())
}
