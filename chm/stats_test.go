//go:build !chm_sched

package chm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/chm"
)

func TestStatsDescribeTheMap(t *testing.T) {
	var m chm.Map[int, int]
	assert.Zero(t, m.Stats().Len+m.Stats().LongestBin+m.Stats().Grows)
	m.Insert(identities(0, 100))
	stats := m.Stats()
	assert.Equal(t, 100, stats.Len)
	assert.Positive(t, stats.Grows)
	assert.GreaterOrEqual(t, stats.Bins*stats.LongestBin, 100)
	assert.Less(t, stats.LongestBin, 50)
}
