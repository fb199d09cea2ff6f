//go:build !chm_sched

package monitorcore_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/binlock"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/monitorcore"
)

func dump(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, monitorcore.Dump(&text))
	return text.String()
}

// spawn starts f in the bubble, lets it block, and returns its goroutine's id.
func spawn(f func()) (id int64) {
	go func() {
		id = seam.GoID()
		f()
	}()
	synctest.Wait()
	return id
}

func TestDumpListsOwnerBlockedAndWaiting(t *testing.T) {
	forEachLockInABubble(t, func(t *testing.T, l lock) {
		ctx, cancel := context.WithCancel(t.Context())
		waiting := spawn(func() { l.Do(l.Wait) })
		l.Lock()
		blocked := spawn(func() { _ = l.LockContext(ctx) })
		assert.Regexp(t, fmt.Sprintf(`^contended locks: 1\n.* 0x\w+: held by goroutine %d; blocked: %d; waiting: %d\n$`, seam.GoID(), blocked, waiting), dump(t))
		cancel()
		synctest.Wait()
		l.Notify()
		l.Unlock()
		synctest.Wait()
		assert.Equal(t, "contended locks: 0\n", dump(t))
	})
}

func TestDumpNamesAClassMonitorByItsAddress(t *testing.T) {
	for _, mode := range modes {
		synctest.Test(t, func(t *testing.T) {
			m := newMonitor(mode)
			spawn(func() { m.Do(m.Wait) })
			assert.Contains(t, dump(t), fmt.Sprintf("Monitor %p: free", m))
			m.Do(m.Notify)
		})
	}
}

func TestDumpDoesNotTakeABinsVersionForAnOwner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var bin binlock.Word
		bin.InitLocked()
		repeat(14, bin.Advance)
		blocked := spawn(func() { _ = bin.Enter(t.Context()) })
		assert.Contains(t, dump(t), fmt.Sprintf("map bin %p: held; blocked: %d\n", &bin, blocked))
	})
}

func TestDumpReturnsTheWritersError(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, monitorcore.Dump(writer), io.ErrClosedPipe)
}

func TestSnapshotPrintsWell(t *testing.T) {
	for want, s := range map[string]monitorcore.Snapshot{
		"unlocked":                  {},
		"State(9)":                  {State: 9},
		"biased anonymously":        {State: monitorcore.Biased},
		"biased toward goroutine 7": {State: monitorcore.Biased, Owner: 7},
		"inflated, held by goroutine 7 at depth 2, 3 blocked, 4 waiting": {State: monitorcore.Inflated, Owner: 7, Depth: 2, Blocked: 3, Waiting: 4},
	} {
		assert.Equal(t, want, s.String())
	}
}
