package leaktest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGoroutineIsReportedUntilItEnds(t *testing.T) {
	before := goroutines()
	release := make(chan struct{})
	go func() { <-release }()
	assert.ErrorContains(t, awaitEnd(before, 2), "created by github.com/concurrent/concurrent/internal/leaktest.Test")
	close(release)
	assert.NoError(t, awaitEnd(before, patience))
}
