//go:build !chm_sched

package xsync_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/xsync"
)

func TestMapConvertsToChmsAndSharesItsEntries(t *testing.T) {
	adapted := xsync.NewMap[string, int]()
	direct := (*chm.Map[string, int])(adapted)
	adapted.Store("a", 1)
	assert.Equal(t, 3, chm.Add(direct, "a", 2))
	assert.Equal(t, map[string]int{"a": 3}, xsync.ToPlainMap((*xsync.Map[string, int])(direct)))

	key, _, _ := direct.Pop()
	assert.Equal(t, "a", key)
	assert.Zero(t, adapted.Size())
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
