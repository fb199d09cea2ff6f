//go:build !chm_sched

package chm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/testmode"
)

// requireEven checks Random on a map whose values are 0 to Len-1. Each bound is
// seven standard deviations out, and with 1,300 draws for each entry the first
// keeps any two within a factor of 1.5. With fewer, the second finds a skew that
// touches many entries.
func requireEven[K any](t *testing.T, m eitherMap[K, int], drawsForEach int) {
	t.Helper()
	counts, mean := make([]float64, m.Len()), float64(drawsForEach)
	for range drawsForEach * len(counts) {
		_, value, ok := m.Random()
		if !ok {
			t.Fatal("Random found nothing")
		}
		counts[value]++
	}
	chiSquared := 0.0
	for value, count := range counts {
		if math.Abs(count-mean) > 7*math.Sqrt(mean)+7 {
			t.Fatalf("entry %d was drawn %v times, and the mean is %v", value, count, mean)
		}
		chiSquared += (count - mean) * (count - mean) / mean
	}
	entries := float64(len(counts))
	require.Less(t, chiSquared, entries+7*math.Sqrt(2*entries)+50)
}

func TestRandomIsEvenInEveryShapeOfBin(t *testing.T) {
	forEachBinShape(t, func(t *testing.T, m intMap, n int) {
		requireEven(t, m, scaled(1500))
		_, _, ok := m.Random()
		assert.Equal(t, n > 0, ok)
	})
}

func TestRandomIsEvenBetweenATreeAndShortBins(t *testing.T) {
	m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 { return uint64(max(key, 50)) }})
	m.Insert(identities(0, 100))
	require.Positive(t, m.Stats().TreeBins)
	requireEven(t, m, scaled(1500))
}

func TestRandomIsEvenInASparseTable(t *testing.T) {
	expectPaths(t, "chm: random: drew from a scan")
	m := chm.New[int, int](chm.WithCapacity(300))
	m.Insert(identities(0, 5))
	requireEven(t, m, scaled(1500))
}

func TestRandomIsEvenAmongNaNKeysAndOthers(t *testing.T) {
	for _, nans := range []int{1, 40, 60} {
		var m chm.Map[float64, int]
		for i := range 60 {
			if key := float64(i); i < nans {
				m.Store(math.NaN(), i)
			} else {
				m.Store(key, i)
			}
		}
		requireEven(t, &m, scaled(1500))
	}
}

func TestRandomIsEvenInAHalfMovedTable(t *testing.T) {
	for _, halfMoved := range []func(*testing.T) (*chm.Map[int, int], int){halfGrown, halfShrunk} {
		m, _ := halfMoved(t)
		requireEven(t, m, 30)
	}
}

func TestRandomStaysEvenAfterEvictingWhatItGave(t *testing.T) {
	const n = 100
	m := chm.Collect(identities(0, n))
	for fresh := range scaled(1_000_000) {
		key, value, _ := m.Random()
		m.Delete(key)
		m.Store(n+fresh, value)
	}
	requireEven(t, m, scaled(1500))
}

func TestRandomSeldomScansATableThatIsNotSparse(t *testing.T) {
	const scan, draws = "chm: random: drew from a scan", 2000
	if !testmode.Checks {
		t.Skip("only a build with checks counts scans")
	}
	for _, n := range []int{100, 10_000} {
		m, before := chm.Collect(identities(0, n)), testmode.PathCounts()[scan]
		for range draws {
			m.Random()
		}
		assert.Less(t, testmode.PathCounts()[scan]-before, uint64(draws/100))
	}
}

func TestRandomFindsAnEntryWhileTheMapFillsAndEmpties(t *testing.T) {
	var m chm.Map[int, int]
	m.Store(0, 0)
	defer meanwhile(t, tide(&m, 1, 600))()
	for range scaled(50_000) {
		if key, value, ok := m.Random(); !ok || key != value {
			t.Fatalf("Random gave %d, %d, %t", key, value, ok)
		}
	}
}

// The engine's tests count the bins that such a drain crosses.
func TestPopGivesEachEntryToOneCaller(t *testing.T) {
	const goroutines = 8
	n := scaled(20_000)
	for name, m := range map[string]intMap{
		"shrinking": chm.New[int, int](),
		"grow-only": chm.New[int, int](chm.WithGrowOnly()),
		"presized":  chm.New[int, int](chm.WithCapacity(8 * n)),
		"trees":     makeMap[int, int](truncatedHash),
	} {
		m.Insert(identities(0, n))
		popped := make([][]int, goroutines)
		together(t, goroutines, func(id int) {
			for key, value, ok := m.Pop(); ok; key, value, ok = m.Pop() {
				popped[id] = append(popped[id], key+value)
			}
		})
		sums := slices.Sorted(slices.Values(slices.Concat(popped...)))
		require.Equal(t, n, len(sums), name)
		for key, sum := range sums {
			require.Equal(t, 2*key, sum, name)
		}
		requireContents(t, nil, m)
	}
}
