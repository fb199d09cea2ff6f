//go:build !chm_sched

package waits

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/seam"
)

type name string

func (n name) String() string { return string(n) }

func heldBy(goroutine int64) *seam.Uint64 {
	word := new(seam.Uint64)
	word.Store(uint64(goroutine))
	return word
}

// elsewhere begins w on a goroutine of its own, and ends it with the test.
func elsewhere(t *testing.T, w *Wait) (goroutine int64) {
	var wg sync.WaitGroup
	wg.Go(func() { assert.Nil(t, w.Begin()) })
	wg.Wait()
	t.Cleanup(w.End)
	return w.goroutine
}

func TestWaitForOneselfIsACycle(t *testing.T) {
	me := seam.GoID()
	w := Wait{Holder: heldBy(me), Subject: name("a")}
	assert.Equal(t, fmt.Sprintf("goroutine %d waits for a, held by goroutine %[1]d", me), w.Begin().String())
	assert.Empty(t, Snapshot())
}

func TestCycleListsEveryMemberInOrder(t *testing.T) {
	me := seam.GoID()
	third := elsewhere(t, &Wait{Holder: heldBy(me), Subject: name("c")})
	second := elsewhere(t, &Wait{Holder: heldBy(third), Subject: name("b")})
	w := Wait{Holder: heldBy(second), Subject: name("a")}
	want := Cycle{{me, second, name("a"), nil}, {second, third, name("b"), nil}, {third, me, name("c"), nil}}
	assert.Equal(t, want, w.Begin())
	seen := Snapshot()
	for i := range seen {
		seen[i].identity = nil
	}
	assert.ElementsMatch(t, want[1:], seen)
}

func TestWaitThatIsOverClosesNoCycle(t *testing.T) {
	for reason, finish := range map[string]func(*Wait, chan struct{}){
		"released":  func(w *Wait, _ chan struct{}) { w.Release() },
		"cancelled": func(_ *Wait, done chan struct{}) { close(done) },
		"let go":    func(w *Wait, _ chan struct{}) { w.Holder.Store(0) },
	} {
		t.Run(reason, func(t *testing.T) {
			done := make(chan struct{})
			other := &Wait{Holder: heldBy(seam.GoID()), Done: done}
			w := Wait{Holder: heldBy(elsewhere(t, other))}
			finish(other, done)
			require.Nil(t, w.Begin())
			w.End()
		})
	}
}

func TestOptionalWaitGivesWay(t *testing.T) {
	for _, able := range []bool{true, false} {
		t.Run(fmt.Sprint(able), func(t *testing.T) {
			asked := 0
			other := &Wait{Holder: heldBy(seam.GoID()), GiveWay: func() bool { asked++; return able }}
			w := Wait{Holder: heldBy(elsewhere(t, other))}
			cycle := w.Begin()
			if cycle == nil {
				w.End()
			}
			assert.Equal(t, able, cycle == nil)
			assert.Equal(t, 1, asked)
		})
	}
}

func TestWalkIntoTheCycleOfOthersEnds(t *testing.T) {
	a := &Wait{Holder: heldBy(0)}
	b := &Wait{Holder: heldBy(elsewhere(t, a))}
	a.Holder.Store(uint64(elsewhere(t, b)))
	w := Wait{Holder: heldBy(a.goroutine)}
	require.Nil(t, w.Begin())
	assert.Nil(t, w.resolve())
	w.End()
}

func TestExactlyOneMemberOfARingIsRefused(t *testing.T) {
	for round := range 500 {
		size := 2 + round%4
		holders := make([]seam.Uint64, size)
		var refused atomic.Int32
		var ready, begun, ended sync.WaitGroup
		ready.Add(size)
		begun.Add(size)
		for i := range size {
			ended.Go(func() {
				holders[i].Store(uint64(seam.GoID()))
				ready.Done()
				ready.Wait()
				w := Wait{Holder: &holders[(i+1)%size]}
				if w.Begin() != nil {
					refused.Add(1)
				} else {
					defer w.End()
				}
				begun.Done()
				begun.Wait()
			})
		}
		ended.Wait()
		require.Equal(t, int32(1), refused.Load())
	}
	assert.Empty(t, Snapshot())
}
