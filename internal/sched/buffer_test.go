//go:build chm_sched

package sched_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/seam"
)

func TestOnlyAnAtomicWriteDrainsAPublish(t *testing.T) {
	for name, c := range map[string]struct {
		then   func(*seam.Uint64)
		drains bool
	}{
		"nothing":     {func(*seam.Uint64) {}, false},
		"load":        {func(w *seam.Uint64) { w.Load() }, false},
		"plain store": {func(w *seam.Uint64) { seam.InitUint64(w, 1) }, false},
		"owner":       {func(w *seam.Uint64) { seam.PublishOwner(w, 1) }, false},
		"add":         {func(w *seam.Uint64) { w.Add(1) }, true},
		"cas":         {func(w *seam.Uint64) { w.CompareAndSwap(0, 1) }, true},
		"then owner":  {func(w *seam.Uint64) { w.Store(1); seam.PublishOwner(w, 2) }, true},
	} {
		failure := within(0, func() {
			var tags, other seam.Uint64
			sched.Go("writer", func() {
				sched.Time(func() {
					seam.Publish(&tags, 1)
					c.then(&other)
				})
			})
		})
		assert.Equal(t, c.drains, failure == nil, name)
	}
}
