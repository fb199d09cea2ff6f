//go:build !chm_sched && !race && amd64

package monitorcore_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Several of these are within a few points of the inliner's budget.
func TestFastPathsInline(t *testing.T) {
	report, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", ".", "../internal/aqs", "../internal/monitor", "../internal/seam").CombinedOutput()
	require.NoError(t, err, string(report))

	want := []string{
		"(*biasGrant).step", "(*Synchronizer).Release", "(*exclusive).unlockFast", "(*ReadWriteLock).Unlock",
		"(*Monitor).Lock", "(*Monitor).lockFast", "(*Monitor).Unlock", "(*Monitor).unlockFast",
		"(*ClassMonitor).Lock", "(*ClassMonitor).lockFast", "(*ClassMonitor).Unlock", "(*ClassMonitor).unlockFast",
		"(*ReentrantLock).Lock", "(*ReentrantLock).lockFast", "(*ReentrantLock).Unlock",
		"(*ReadWriteLock).RLock", "(*ReadWriteLock).rlockFast", "(*ReadWriteLock).confirm",
		"(*ReadWriteLock).RUnlock", "(*ReadWriteLock).runlockFast", "(*ReadWriteLock).readerLeft",
		"GoID", "Release",
	}
	for _, name := range want {
		assert.True(t, strings.Contains(string(report), "can inline "+name+"\n"), "%s does not inline", name)
	}
}
