package measure

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var cell = Cell{Workload: "hit", Size: 10}

func TestContendersTakeTurnsInRotation(t *testing.T) {
	var order string
	trial := Single(cell, []string{"a", "b", "c"}, 3, func() func(string) (Reading, error) {
		return func(contender string) (Reading, error) {
			order += contender
			return Reading{}, nil
		}
	})
	require.NoError(t, trial.Run(new(Results), func() {}))
	assert.Equal(t, "abcbcacab", order)
}

func TestAWrongResultNamesItsContenderAndCell(t *testing.T) {
	trial := Single(cell, []string{"a"}, 1, func() func(string) (Reading, error) {
		return func(string) (Reading, error) {
			return Throughput(2, 1, func(int) (int, error) { return 1, Expect("the count", 1, 2) })
		}
	})
	assert.EqualError(t, trial.Run(new(Results), func() {}), "a in hit/size=10: wrong result: the count is 1, want 2")
}

func TestRatiosPairTheRounds(t *testing.T) {
	var r Results
	for _, round := range [][2]float64{{1, 2}, {10, 5}, {4, 12}} {
		r.Add(cell, "ours", Reading{Values: map[string]float64{NsPerOp: round[0]}})
		r.Add(cell, "theirs", Reading{Values: map[string]float64{NsPerOp: round[1]}})
	}
	assert.InDelta(t, 2, r.Ratio(cell, "ours", "theirs", NsPerOp), 1e-9)
	assert.InDelta(t, 5, r.Median(cell, "theirs", NsPerOp), 1e-9)
	assert.True(t, math.IsNaN(r.Ratio(cell, "ours", "absent", NsPerOp)))
}

func TestGeoMeanSkipsWhatWasNotMeasured(t *testing.T) {
	assert.InDelta(t, 4, GeoMean([]float64{2, math.NaN(), 8}, func(x float64) float64 { return x }), 1e-9)
}
