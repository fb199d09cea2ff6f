package mapbench

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

func TestAnOrderCoversTheMapWithCopiesOfItsKeys(t *testing.T) {
	const size = 70_001
	unseen := map[string]*byte{}
	for _, key := range stringPtr.keys(size) {
		unseen[key] = unsafe.StringData(key)
	}
	require.Len(t, unseen, size)
	for _, key := range stringPtr.uniform(0, size) {
		require.NotSame(t, unseen[key], unsafe.StringData(key))
		delete(unseen, key)
	}
	assert.Empty(t, unseen)
}

func TestTheSampleSpreadsEachWorkloadOverTheGrid(t *testing.T) {
	for _, heldOut := range []bool{false, true} {
		o := measure.Options{HeldOut: heldOut}
		byWorkload := map[string][]measure.Cell{}
		for _, trial := range Throughput.Plan(o) {
			for _, cell := range trial.Cells {
				byWorkload[cell.Workload] = append(byWorkload[cell.Workload], cell)
			}
		}
		sizes := tunedSizes
		if heldOut {
			sizes = heldOutSizes
		}
		for _, w := range workloads {
			cells := byWorkload[w.name]
			assert.ElementsMatch(t, shapeNames(chosenShapes(o, tunedShapes...)), measure.Distinct(cells, shapeOf), w.name)
			assert.ElementsMatch(t, goroutineCounts, measure.Distinct(cells, goroutinesOf), w.name)
			if w.onlySize == 0 {
				assert.ElementsMatch(t, sizes, measure.Distinct(cells, sizeOf), w.name)
			}
		}
	}
}

// forgetful loses a key in each batch.
type forgetful struct{ driver[int, int] }

func (d forgetful) store(keys []int, values *valuePool[int]) { d.driver.store(keys[1:], values) }

func TestAMapThatLosesAnEntryIsCaught(t *testing.T) {
	f := &fixture[int, int]{shape: intInt, size: 10, pool: intInt.values()}
	d := forgetful{newDriver[int, int](entrant{name: "rwmutex"})}
	d.store(f.keys(f.size), f.pool)
	for _, name := range []string{"hit", "range"} {
		_, err := f.settledBatch(d, measure.Cell{Workload: name, Goroutines: 1}, f.uniform(0, f.size))(0)
		assert.ErrorContains(t, err, "wrong result", name)
	}
}
