//go:build !chm_sched

package engine

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm/internal/bin"
)

// Pop, and a ComputeAll that stops at once, are such walks. Users cannot see how
// many bins one crosses, so it is counted here.
func TestDrainByWalksThatTakeOneEntryIsLinear(t *testing.T) {
	type entry struct{ value, key int }
	const n = 5000
	types := (*bin.TypesOf[entry, First])(nil)
	for _, c := range []struct {
		capacity int
		growOnly bool
	}{{0, false}, {0, true}, {n, false}, {16 * n, false}} {
		for _, goroutines := range []int{1, 16} {
			t.Run(fmt.Sprintf("%+v/%d", c, goroutines), func(t *testing.T) {
				var m Map
				m.Configure(types, nil, c.capacity, c.growOnly)
				for key := range n {
					e := &entry{key: key}
					m.Store(types, unsafe.Pointer(&e.key), unsafe.Pointer(e))
				}
				bins := m.Stats().Bins
				var taken, crossed atomic.Int64
				var wg sync.WaitGroup
				for range goroutines {
					wg.Go(func() {
						for more := true; more; m.Resize() {
							s := sweeper{c: Cursor{m: &m}}
							s.walk(m.root.Load(), func(unsafe.Pointer) (bin.Op, bool) { return bin.Remove, true })
							taken.Add(int64(s.Removed))
							crossed.Add(int64(s.visited))
							more = s.Removed > 0
						}
					})
				}
				wg.Wait()
				assert.EqualValues(t, n, taken.Load())
				// Each goroutine may cross the table while it drains, and must to find it empty.
				assert.Less(t, crossed.Load(), int64(n+4*goroutines*bins))
			})
		}
	}
}
