//go:build !android && (amd64 || 386) && !race && !chm_fenced && !chm_sched

package monitorcore_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/concurrent/concurrent/monitorcore"
)

// Registering takes the kernel some milliseconds, which the first Lock should
// not pay. It lasts as long as the process, so the test needs a new one.
func TestBiasedClassRegistersForMembarrierWhenItIsMade(t *testing.T) {
	const (
		inChild          = "MONITORCORE_TEST_CHILD"
		query            = 0
		privateExpedited = 1 << 3
	)
	if commands, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, query, 0, 0); errno != 0 || commands&privateExpedited == 0 {
		t.Skip("this kernel has no private expedited membarrier")
	}
	if os.Getenv(inChild) == "" {
		t.Setenv(inChild, "1")
		output, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
		require.NoError(t, err, string(output))
		return
	}
	registered := func() bool {
		_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, privateExpedited, 0, 0)
		return errno == 0
	}
	for _, mode := range modes {
		monitorcore.NewClass(mode).NewMonitor()
		require.Equal(t, mode == monitorcore.ModeBiased, registered(), mode)
	}
}
