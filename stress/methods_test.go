package stress_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/stress"
)

// bare hides all of a sound map's methods but three.
type bare struct{ stress.Basic }

func newBare() bare { return bare{newLocked()} }

func TestThreeMethodsAreEnough(t *testing.T) {
	t.Setenv("STRESS_DURATION", "50ms")
	stress.Check(t, newBare)
	assert.Contains(t, failureOf(t, func() stress.Basic { return neverDeletes{newBare()} }, stress.Config{}), "was deleted, and a later Load found it")

	shared := newBare()
	assert.Contains(t, failureOf(t, func() bare { return shared }, brief), "a new, empty map each time")
}

type neverDeletes struct{ bare }

func (neverDeletes) Delete(int) {}

// rangeOnly has Range without the Clear that a callback might call.
type rangeOnly struct{ bare }

func (m rangeOnly) Range(f func(key, value int) bool) { m.Basic.(stress.Map).Range(f) }

// clearOnly has Clear without the Range that might run beside it.
type clearOnly struct{ bare }

func (m clearOnly) Clear() { m.Basic.(stress.Map).Clear() }

// nearMisses has methods of the right names that cannot be called.
type nearMisses struct{ bare }

func (nearMisses) Len() uintptr { return 0 }
func (*nearMisses) Clear()      {}

func TestTheSummarySaysWhatWasTested(t *testing.T) {
	for want, newMap := range map[string]func() stress.Basic{
		"":        func() stress.Basic { return newBare() },
		", Range": func() stress.Basic { return rangeOnly{newBare()} },
		", Clear": func() stress.Basic { return clearOnly{newBare()} },
		"\nnot tested: Clear, which needs newMap to return a pointer\nnot tested: Len, which is not a func\\(\\) int": func() stress.Basic {
			return nearMisses{newBare()}
		},
	} {
		summary, err := stress.Run(newMap, stress.Config{Duration: 30 * time.Millisecond})
		require.NoError(t, err)
		assert.Regexp(t, "\ntested: Load, Store, Delete"+want+"$", summary.String())
	}
}

func TestMapsMustHaveTheSameMethods(t *testing.T) {
	made := 0
	failure := failureOf(t, func() stress.Basic {
		if made++; made > 2 {
			return newBare()
		}
		return newLocked()
	}, brief)
	assert.Contains(t, failure, "its maps must have the same methods")
}

// loadsThenStores has a LoadOrCompute that is two steps.
type loadsThenStores struct{ bare }

func (m loadsThenStores) LoadOrCompute(key int, f func() int) (int, bool) {
	value, loaded := m.Load(key)
	if !loaded {
		value = f()
		m.Store(key, value)
	}
	return value, loaded
}

// mergesInSteps has a Merge that is two steps.
type mergesInSteps struct{ bare }

func (m mergesInSteps) Merge(key, value int, f func(old, value int) int) int {
	if old, loaded := m.Load(key); loaded {
		value = f(old, value)
	}
	m.Store(key, value)
	return value
}

// countsStores takes an overwrite for a new entry.
type countsStores struct {
	bare
	stores atomic.Int64
}

func (m *countsStores) Store(key, value int) {
	m.stores.Add(1)
	m.bare.Store(key, value)
}

func (m *countsStores) Len() int { return int(m.stores.Load()) }

func TestFaultsInTheFurtherMethodsAreCaught(t *testing.T) {
	for want, newMap := range map[string]func() stress.Basic{
		`LoadOrCompute\(`: func() stress.Basic { return loadsThenStores{newBare()} },
		`Merge\(`:         func() stress.Basic { return mergesInSteps{newBare()} },
		`^stress: wrong answer: .* Len was \d+, but Load found`: func() stress.Basic { return &countsStores{bare: newBare()} },
	} {
		assert.Regexp(t, want, failureOf(t, newMap, stress.Config{Duration: time.Minute}))
	}
}
