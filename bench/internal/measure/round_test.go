package measure

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var garbage []byte

func TestARoundThatAllocatesEndsWithACollection(t *testing.T) {
	runtime.GC()
	reading, err := Time(func() (int, error) {
		return repeat(1, func(int) (int, error) {
			garbage = make([]byte, 100_000)
			return 1, nil
		}, startRound(0, time.Hour).over)
	})
	require.NoError(t, err)
	assert.Positive(t, reading.Values[Collections])
	assert.Greater(t, reading.Ops, 1)
}

func TestARoundThatCannotReachACollectionEndsOnTime(t *testing.T) {
	runtime.GC()
	r := startRound(0, 0)
	garbage = make([]byte, 100_000)
	assert.True(t, r.over())
}
