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
	report, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", ".", "../binlock").CombinedOutput()
	require.NoError(t, err, string(report))

	want := []string{
		"(*Word).Load", "Mark.Locked", "Mark.Version", "(*Word).Unchanged", "(*Word).TryLockAt",
		"(*Word).Lock", "(*Word).Unlock", "(*Word).UnlockAdvance", "(*biasGrant).step", "(*ReentrantLock).Lock", "(*ReentrantLock).lockFast", "(*ReentrantLock).Unlock",
	}
	for _, lock := range []string{"(*Monitor).", "(*ClassMonitor)."} {
		want = append(want, lock+"Lock", lock+"lockFast", lock+"Unlock", lock+"unlockFast")
	}
	for _, name := range want {
		assert.True(t, strings.Contains(string(report), "can inline "+name+"\n"), "%s does not inline", name)
	}
}
