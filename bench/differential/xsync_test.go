package differential

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	peer "github.com/puzpuzpuz/xsync/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ours "github.com/concurrent/concurrent/chm/xsync"
)

// Both packages keep the older names as plain synonyms.
var (
	_ *ours.Map[int, int] = new(ours.MapOf[int, int])
	_ *ours.Map[int, int] = ours.NewMapOf[int, int](func(*ours.MapConfig) {})
)

// xsyncMap is either package's Map, with Op as its ComputeOp. Float keys bring
// in the cases of -0 and NaN.
type xsyncMap[Op ~int] interface {
	Load(float64) (int, bool)
	Store(float64, int)
	LoadOrStore(float64, int) (int, bool)
	LoadAndStore(float64, int) (int, bool)
	LoadOrCompute(float64, func() (int, bool)) (int, bool)
	Compute(float64, func(int, bool) (int, Op)) (int, bool)
	ComputeRange(func(float64, int) (int, Op))
	LoadAndDelete(float64) (int, bool)
	Delete(float64)
	DeleteMatching(func(float64, int) (bool, bool)) int
	Range(func(float64, int) bool)
	RangeRelaxed(func(float64, int) bool)
	All() iter.Seq2[float64, int]
	AllRelaxed() iter.Seq2[float64, int]
	Clear()
	Size() int
}

// A call is a method and its arguments.
type call struct {
	Method string
	Key    float64
	Value  int
	Op     int // some are not a ComputeOp
	Flag   bool
}

// A transcript is all that the caller and the callbacks saw.
type transcript []string

func (tr *transcript) note(things ...any) { *tr = append(*tr, fmt.Sprintln(things...)) }

// methods returns a way to make each call on m. Orders of iteration differ, so
// no call's outcome depends on one.
func methods[Op ~int](m xsyncMap[Op], tr *transcript) map[string]func(call) {
	iterate := func(seq iter.Seq2[float64, int]) func(call) {
		return func(c call) {
			visits := 0
			seq(func(float64, int) bool { visits++; return visits < c.Value })
			tr.note(visits)
			for key, value := range seq {
				tr.note(key, value)
			}
		}
	}
	return map[string]func(call){
		"Load":          func(c call) { tr.note(m.Load(c.Key)) },
		"Store":         func(c call) { m.Store(c.Key, c.Value) },
		"LoadOrStore":   func(c call) { tr.note(m.LoadOrStore(c.Key, c.Value)) },
		"LoadAndStore":  func(c call) { tr.note(m.LoadAndStore(c.Key, c.Value)) },
		"LoadAndDelete": func(c call) { tr.note(m.LoadAndDelete(c.Key)) },
		"Delete":        func(c call) { m.Delete(c.Key) },
		"Clear":         func(call) { m.Clear() },
		"Range":         iterate(m.Range),
		"RangeRelaxed":  iterate(m.RangeRelaxed),
		"All":           iterate(m.All()),
		"AllRelaxed":    iterate(m.AllRelaxed()),
		"Store many": func(c call) {
			for key := range c.Value * 30 {
				m.Store(float64(key), key%10)
			}
		},
		"LoadOrCompute": func(c call) {
			tr.note(m.LoadOrCompute(c.Key, func() (int, bool) {
				tr.note("loading at size", m.Size())
				return c.Value, c.Flag
			}))
		},
		"LoadOrCompute panicking": func(c call) {
			tr.note(m.LoadOrCompute(c.Key, func() (int, bool) { panic("loader") }))
		},
		"Compute": func(c call) {
			tr.note(m.Compute(c.Key, func(old int, loaded bool) (int, Op) {
				tr.note("computing from", old, loaded)
				tr.note(m.Load(c.Key))
				return c.Value, Op(c.Op)
			}))
		},
		"ComputeRange": func(c call) {
			m.ComputeRange(func(key float64, old int) (int, Op) {
				if c.Op < 0 || c.Op > 2 {
					return old + 1, Op(c.Op)
				}
				tr.note(key, old)
				return (old + c.Value) % 10, Op((old + c.Op) % 3)
			})
		},
		"DeleteMatching": func(c call) {
			tr.note(m.DeleteMatching(func(key float64, value int) (bool, bool) {
				tr.note(key, value)
				return value < c.Value, false
			}))
		},
		"DeleteMatching up to a key": func(c call) {
			stopped := false
			tr.note(m.DeleteMatching(func(key float64, _ int) (bool, bool) {
				if stopped {
					tr.note("called after stop")
				}
				stopped = key == c.Key
				return stopped && c.Flag, stopped
			}))
		},
	}
}

func perform[Op ~int](m xsyncMap[Op], c call) (tr transcript) {
	defer func() {
		tr.note("panicked", recover() != nil, "size", m.Size())
		for key, value := range m.Range {
			tr.note("left", key, value)
		}
		slices.Sort(tr)
	}()
	methods(m, &tr)[c.Method](c)
	return tr
}

func TestEveryCallHasTheSameResult(t *testing.T) {
	names := slices.Sorted(maps.Keys(methods[ours.ComputeOp](ours.NewMap[float64, int](), nil)))
	calls := rapid.Custom(func(t *rapid.T) call {
		return call{
			Method: rapid.SampledFrom(names).Draw(t, "method"),
			Key:    rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1, 2, 100, math.NaN()}).Draw(t, "key"),
			Value:  rapid.IntRange(1, 9).Draw(t, "value"),
			Op:     rapid.SampledFrom([]int{0, 1, 2, 3, -1, 256, 257}).Draw(t, "op"),
			Flag:   rapid.Bool().Draw(t, "flag"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		var peerOptions []func(*peer.MapConfig)
		var ourOptions []func(*ours.MapConfig)
		for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{math.MinInt, -1, 0, 1, 161, 5000}), 0, 2).Draw(t, "presizes") {
			peerOptions, ourOptions = append(peerOptions, peer.WithPresize(size)), append(ourOptions, ours.WithPresize(size))
		}
		if rapid.Bool().Draw(t, "grow only") {
			peerOptions, ourOptions = append(peerOptions, peer.WithGrowOnly()), append(ourOptions, ours.WithGrowOnly())
		}
		want, got := peer.NewMap[float64, int](peerOptions...), ours.NewMap[float64, int](ourOptions...)
		for _, c := range rapid.SliceOfN(calls, 50, 100).Draw(t, "calls") {
			require.Equal(t, perform(want, c), perform(got, c), "%+v", c)
		}
	})
}

func TestEveryMethodButStatsHasTheSameSignature(t *testing.T) {
	signatures := func(m any) map[string]string {
		all := map[string]string{}
		for method, value := range reflect.ValueOf(m).Methods() {
			all[method.Name] = strings.TrimPrefix(value.Type().String(), "func")
		}
		return all
	}
	want := signatures(peer.NewMap[string, int]())
	delete(want, "Stats")
	assert.Equal(t, want, signatures(ours.NewMap[string, int]()))
}

func TestOpsHaveTheSameNumbers(t *testing.T) {
	assert.EqualValues(t, peer.CancelOp, ours.CancelOp)
	assert.EqualValues(t, peer.UpdateOp, ours.UpdateOp)
	assert.EqualValues(t, peer.DeleteOp, ours.DeleteOp)
}

func TestToPlainMapIsTheSame(t *testing.T) {
	assert.Equal(t, peer.ToPlainMap[int, int](nil), ours.ToPlainMap[int, int](nil))
	want, got := peer.NewMap[int, int](), ours.NewMap[int, int]()
	for key := range 50 {
		require.Equal(t, peer.ToPlainMap(want), ours.ToPlainMap(got))
		want.Store(key, -key)
		got.Store(key, -key)
	}
}

// raceLoaders has goroutines load the same keys, with each key's first two
// loaders cancelling, and counts the loaders run and the kinds of result.
func raceLoaders[Op ~int](m xsyncMap[Op]) map[string]int32 {
	var loaders [500]atomic.Int32
	var cancelled, computed, loaded atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for key := range loaders {
				switch value, ok := m.LoadOrCompute(float64(key), func() (int, bool) { return 1, loaders[key].Add(1) <= 2 }); {
				case ok:
					loaded.Add(int32(value))
				case value == 0:
					cancelled.Add(1)
				default:
					computed.Add(1)
				}
			}
		})
	}
	wg.Wait()
	return map[string]int32{"cancelled": cancelled.Load(), "computed": computed.Load(), "loaded": loaded.Load()}
}

func TestCancelledLoadersHandOverInTheSameWay(t *testing.T) {
	assert.Equal(t, raceLoaders(peer.NewMap[float64, int]()), raceLoaders(ours.NewMap[float64, int]()))
}

// duringLoad makes, from a loader, the calls that xsync answers without its lock.
// One that waited for the load would never return.
func duringLoad[Op ~int](m xsyncMap[Op]) (results []string) {
	note := func(value int, ok bool) { results = append(results, fmt.Sprint(value, ok)) }
	m.Store(1, 1)
	note(m.LoadOrCompute(0, func() (int, bool) {
		note(m.Load(0))
		note(m.LoadAndDelete(0))
		note(m.LoadOrStore(1, -1))
		note(m.Size(), true)
		return 7, false
	}))
	note(m.Load(0))
	m.LoadOrCompute(2, func() (int, bool) { m.Delete(2); return 7, false })
	return results
}

func TestNoCallWaitsForALoaderWhereXsyncDoesNot(t *testing.T) {
	assert.Equal(t, duringLoad(peer.NewMap[float64, int]()), duringLoad(ours.NewMap[float64, int]()))
}
