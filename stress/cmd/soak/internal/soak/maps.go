package soak

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/stress"
	"github.com/concurrent/concurrent/stress/internal/plainmap"
)

// MapNames are the maps that can be soaked.
var MapNames = []string{"chm", "sync", "locked"}

// MapWorkloads returns the workloads of one of MapNames.
func MapWorkloads(name string) []Workload {
	workloads := []Workload{
		mapWorkload(name+" int -> uint64", intKeys, wordValues, 1<<15, maker[int, uint64](name)),
		mapWorkload(name+" string -> pointer", stringKeys, pointerValues, 1<<14, maker[string, *record](name)),
		mapWorkload(name+" string -> string", stringKeys, stringValues, 1<<13, maker[string, string](name)),
		mapWorkload(name+" any -> any", anyKeys, anyValues, 1<<13, maker[any, any](name)),
		mapWorkload(name+" struct -> struct", compoundKeys, recordValues, 1<<13, maker[compoundKey, record](name)),
		mapWorkload(name+" string -> 256 bytes", stringKeys, blockValues, 1<<12, maker[string, block](name)),
		HistoryWorkload(name+" histories", func() stress.Map { return maker[int, int](name)() }),
	}
	if name != "chm" {
		return workloads
	}
	return append(workloads,
		mapWorkload("chm 256 hash codes", intKeys, recordValues, 1<<14, colliding[record](256, nil)),
		mapWorkload("chm 8 hash codes, Compare", intKeys, pointerValues, 1<<11, colliding[*record](8, cmp.Compare[int])),
		mapWorkload("chm 1 hash code", compoundKeys, anyValues, 1<<8, func() plainmap.Map[compoundKey, any] {
			return chm.NewHashed[compoundKey, any](chm.Hasher[compoundKey]{Hash: func(compoundKey, uint64) uint64 { return 0 }})
		}),
		mapWorkload("chm []byte -> string", bytesKeys, stringValues, 1<<13, func() plainmap.Map[[]byte, string] {
			return chm.NewHashed[[]byte, string](chm.BytesHasher())
		}),
		HistoryWorkload("chm histories, 8 hash codes", func() stress.Map { return colliding[int](8, nil)() }),
	)
}

func maker[K, V comparable](name string) func() plainmap.Map[K, V] {
	return map[string]func() plainmap.Map[K, V]{
		"chm":    func() plainmap.Map[K, V] { return new(chm.Map[K, V]) },
		"sync":   func() plainmap.Map[K, V] { return plainmap.Typed[K, V]{Untyped: new(sync.Map)} },
		"locked": func() plainmap.Map[K, V] { return new(plainmap.Locked[K, V]) },
	}[name]
}

func colliding[V any](codes uint64, compare func(a, b int) int) func() plainmap.Map[int, V] {
	hasher := chm.Hasher[int]{Hash: func(key int, _ uint64) uint64 { return uint64(key) % codes }, Compare: compare}
	return func() plainmap.Map[int, V] { return chm.NewHashed[int, V](hasher) }
}

// HistoryWorkload has porcupine judge the map.
func HistoryWorkload(name string, newMap func() stress.Map) Workload {
	return Workload{name, func(r *round) {
		config := stress.Config{Duration: 50 * time.Millisecond, Seed: 1 + r.Uint64N(1e9), HangTimeout: r.config.Patience}
		summary, err := stress.Run(newMap, config)
		r.report.Operations += summary.Calls
		r.report.operations["calls in checked histories"] += summary.Calls
		if err != nil {
			r.fail(err)
		}
	}}
}

// chmMap is what chm's maps have beyond the methods of sync.Map.
type chmMap[K, V any] interface {
	chm.AnyMap[K, V]
	Len() int
	Stats() chm.Stats
	Compute(key K, f func(old V, loaded bool) (V, chm.Op)) (V, bool)
	Merge(key K, value V, f func(old, value V) V) V
	LoadOrCompute(key K, f func() V) (V, bool)
	LoadOrComputeContext(ctx context.Context, key K, f func(context.Context) (V, error)) (V, bool, error)
	LoadMany(keys []K, values []V, found []bool) int
	Insert(seq iter.Seq2[K, V])
	DeleteFunc(del func(K, V) bool) int
	UpdateAll(f func(K, V) V)
	Random() (K, V, bool)
	Pop() (K, V, bool)
}

// A subject is a map under test, with keys and values named by number.
type subject[K, V any] struct {
	plainmap.Map[K, V]
	chm    chmMap[K, V] // nil for other maps
	keys   keys[K]
	values values[V]
	base   int // the id of key 0
	stats  chm.Stats
}

func mapWorkload[K, V any](name string, keys keys[K], values values[V], maxKeys int, newMap func() plainmap.Map[K, V]) Workload {
	newSubject := func() *subject[K, V] {
		s := &subject[K, V]{Map: newMap(), keys: keys, values: values}
		s.chm, _ = s.Map.(chmMap[K, V])
		return s
	}
	// One map lasts the whole soak, is never cleared and gets new keys in each
	// round, so that whatever it leaks adds up.
	lasting := newSubject()
	return Workload{name, func(r *round) {
		runTides(r, lasting, r.scale(8, maxKeys))
		runHotKeys(r, lasting)
		if lasting.chm != nil {
			runLoaders(r, lasting)
			runInvalidations(r, newSubject())
			runPops(r, lasting, r.scale(8, min(maxKeys, 1<<11)))
		}
		runClears(r, newSubject(), r.scale(8, min(maxKeys, 1<<11)))
		if r.err() == nil {
			lasting.base = (lasting.base + maxKeys) % (1 << 30)
		}
	}}
}

func (s *subject[K, V]) key(i int) K { return s.keys.make(s.base + i) }

func (s *subject[K, V]) isKey(key K, i int) bool {
	id, _ := s.keys.read(key)
	return id == s.base+i
}

func (s *subject[K, V]) value(i, version int) V { return s.values.make(stamp{s.base + i, version}) }

// index returns the number of a key that came out of the map, if it is below n.
func (s *subject[K, V]) index(w *worker, operation string, key K, n int) (int, bool) {
	id, ok := s.keys.read(key)
	if !ok || id < s.base || id >= s.base+n {
		w.failf("%s gave key %v, which is damaged or was deleted long ago", operation, key)
		return 0, false
	}
	return id - s.base, true
}

// version checks a result that the map gave for key i, and returns the version
// of the value, or 0 for none.
func (s *subject[K, V]) version(w *worker, operation string, i int, value V, present bool) int {
	if !present {
		return 0
	}
	got, ok := s.values.read(value)
	if !ok || got.version == 0 {
		w.failf("%s gave a damaged value for key %d: %v", operation, s.base+i, value)
	} else if got.id != s.base+i {
		w.failf("%s gave the value of key %d for key %d", operation, got.id, s.base+i)
	}
	return got.version
}

// audit checks a map at rest that should have want entries, and notes the rare
// paths that it has taken.
func (s *subject[K, V]) audit(w *worker, want int) {
	visited := 0
	s.Range(func(K, V) bool {
		visited++
		return visited <= want
	})
	if visited != want {
		w.failf("at rest, Range visited %d entries; want %d", visited, want)
	}
	if s.chm == nil {
		return
	}
	stats := s.chm.Stats()
	if got := s.chm.Len(); got != want || stats.Len != want {
		w.failf("at rest, Len is %d and Stats.Len is %d; want %d", got, stats.Len, want)
	}
	if checked, ok := s.Map.(interface{ CheckInvariants() error }); ok {
		if err := checked.CheckInvariants(); err != nil {
			w.failf("%v", err)
		}
	}
	paths := w.round.report.rarePaths
	paths["maps: grows"] += int64(stats.Grows - s.stats.Grows)
	paths["maps: shrinks"] += int64(stats.Shrinks - s.stats.Shrinks)
	paths["maps: tree bins seen"] += int64(stats.TreeBins)
	paths["maps: longest bin"] = max(paths["maps: longest bin"], int64(stats.LongestBin))
	if stats.Resizing {
		paths["maps: audits in mid-resize"]++
	}
	s.stats = stats
}
