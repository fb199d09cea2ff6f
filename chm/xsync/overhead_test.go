//go:build !chm_sched

package xsync_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/xsync"
)

func TestPlainMethodsInline(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the compiler")
	}
	report, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./testdata/caller").CombinedOutput()
	require.NoError(t, err, "%s", report)
	for _, method := range []string{"Load", "Store", "LoadOrStore", "LoadAndStore", "LoadAndDelete", "Delete", "Range", "Size"} {
		inlined := regexp.MustCompile(`caller\.go.*inlining call to xsync\.\(\*Map\[go\.shape.*\]\)\.` + method + "\n")
		assert.True(t, inlined.Match(report), "%s is not inlined", method)
	}
}

// BenchmarkOverhead times each call through this package and through chm, on
// the same map.
func BenchmarkOverhead(b *testing.B) {
	const mask = 1<<10 - 1
	adapted := xsync.NewMap[int, int]()
	direct := (*chm.Map[int, int])(adapted)
	for key := range mask + 1 {
		direct.Store(key, key)
	}
	for _, c := range []struct {
		name            string
		direct, adapted func(key int)
	}{
		{"Load", func(key int) { direct.Load(key) }, func(key int) { adapted.Load(key) }},
		{"Store", func(key int) { direct.Store(key, key) }, func(key int) { adapted.Store(key, key) }},
		{"LoadAndStore", func(key int) { direct.Swap(key, key) }, func(key int) { adapted.LoadAndStore(key, key) }},
		{
			"LoadOrCompute",
			func(key int) { direct.LoadOrCompute(key, func() int { return key }) },
			func(key int) { adapted.LoadOrCompute(key, func() (int, bool) { return key, false }) },
		},
		{
			"Compute",
			func(key int) { direct.Compute(key, func(n int, _ bool) (int, chm.Op) { return n + 1, chm.Update }) },
			func(key int) {
				adapted.Compute(key, func(n int, _ bool) (int, xsync.ComputeOp) { return n + 1, xsync.UpdateOp })
			},
		},
	} {
		run := func(via string, call func(int)) {
			b.Run(c.name+"/via="+via, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					call(i & mask)
				}
			})
		}
		run("chm", c.direct)
		run("xsync", c.adapted)
	}
}
