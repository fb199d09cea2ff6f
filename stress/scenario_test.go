package stress

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/stress/internal/history"
)

var everyMethod = func() (set methodSet) {
	for method := range set.has {
		set.has[method] = true
	}
	return set
}()

func TestSeedFixesTheCalls(t *testing.T) {
	for seed := range uint64(len(families)) {
		assert.Equal(t, drawScenario(seed, everyMethod, Config{}).rounds(), drawScenario(seed, everyMethod, Config{}).rounds())
	}
}

func TestScenariosUseEveryMethodAndSize(t *testing.T) {
	methods := map[history.Method]bool{}
	mostKeys := 0
	for seed := range uint64(150) {
		s := drawScenario(seed, everyMethod, Config{})
		mostKeys = max(mostKeys, len(s.keys))
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(s.keys))), len(s.keys), "keys repeat in %v", s)
		for _, script := range s.rounds()[0].scripts {
			require.NotEmpty(t, script)
			for _, step := range script {
				methods[step.method] = true
			}
		}
	}
	assert.Len(t, methods, 12)
	assert.Greater(t, mostKeys, 5000)
}
