//go:build !chm_sched

package chm_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/concurrent/concurrent/chm"
)

// checkAgainstBuiltIn runs random operations on a map and on a built-in map,
// with the keys and values that key and value make from small numbers.
func checkAgainstBuiltIn[K, V comparable](t *testing.T, key func(int) K, value func(int) V) {
	checkModel(t, key, func(key K) any { return key }, value, func(t *rapid.T, options []chm.Option) eitherMap[K, V] {
		// The built-in hashing has a path for each class of key, so it gets half the runs.
		h := builtInHash
		if rapid.Bool().Draw(t, "own hasher") {
			h = rapid.SampledFrom(hashings[1:]).Draw(t, "hashing")
		}
		return makeMap[K, V](h, options...)
	})
}

// checkModel is checkAgainstBuiltIn for any keys. id gives the built-in map's key.
func checkModel[K any, V comparable](t *testing.T, key func(int) K, id func(K) any, value func(int) V,
	newMap func(*rapid.T, []chm.Option) eitherMap[K, V],
) {
	rapid.Check(t, func(t *rapid.T) {
		options := []chm.Option{chm.WithCapacity(rapid.SampledFrom([]int{0, 0, 0, 50}).Draw(t, "capacity"))}
		if rapid.IntRange(0, 3).Draw(t, "grow only if 3") == 3 {
			options = append(options, chm.WithGrowOnly())
		}
		t.Repeat(rapid.StateMachineActions(&model[K, V]{
			m:        newMap(t, options),
			want:     map[any]V{},
			key:      key,
			id:       id,
			value:    value,
			keySpace: rapid.SampledFrom([]int{4, 50, maxKeySpace}).Draw(t, "key space"),
		}))
	})
}

const maxKeySpace = 500

// A model's exported methods are its actions.
type model[K any, V comparable] struct {
	m        eitherMap[K, V]
	want     map[any]V
	id       func(K) any
	key      func(int) K
	value    func(int) V
	keySpace int
}

var (
	anyOp     = rapid.SampledFrom([]chm.Op{chm.Keep, chm.Update, chm.Remove})
	errLoader = errors.New("the loader failed")
)

func (s *model[K, V]) drawValue(t *rapid.T) V { return s.value(rapid.IntRange(0, 3).Draw(t, "value")) }

// draw returns a key, a value to write, and what the key holds now.
func (s *model[K, V]) draw(t *rapid.T) (K, V, result[V]) {
	key := s.key(rapid.IntRange(0, s.keySpace-1).Draw(t, "key"))
	old, ok := s.want[s.id(key)]
	return key, s.drawValue(t), both(old, ok)
}

// drawKeys returns a run of keys, long enough at times to resize the table.
func (s *model[K, V]) drawKeys(t *rapid.T) []K {
	from := rapid.IntRange(0, s.keySpace-1).Draw(t, "from")
	keys := make([]K, s.keySpace*rapid.IntRange(0, 4).Draw(t, "quarters")/4)
	for i := range keys {
		keys[i] = s.key((from + i) % s.keySpace)
	}
	return keys
}

// rewrite builds the model afresh, which reaches NaN keys too.
func (s *model[K, V]) rewrite(f func(V) (V, bool)) {
	next := map[any]V{}
	for key, old := range s.want {
		if value, keep := f(old); keep {
			next[key] = value
		}
	}
	s.want = next
}

// A census counts entries, with all keys that are unequal to themselves as one.
type census[V comparable] map[censusEntry[V]]int

type censusEntry[V comparable] struct {
	key   any
	nan   bool
	value V
}

func entryOf[V comparable](key any, value V) censusEntry[V] {
	if same := key; same != key {
		return censusEntry[V]{nan: true, value: value}
	}
	return censusEntry[V]{key: key, value: value}
}

func (c census[V]) add(key any, value V) { c[entryOf(key, value)]++ }

func (s *model[K, V]) census() census[V] {
	want := make(census[V], len(s.want))
	for key, value := range s.want {
		want.add(key, value)
	}
	return want
}

func (s *model[K, V]) requireAllVisited(t *rapid.T, visited census[V]) {
	if want := s.census(); !maps.Equal(want, visited) {
		t.Fatalf("visited %v, want %v", visited, want)
	}
}

// requireSame compares with ==, which tells apart pointers to equal things.
func requireSame[T comparable](t *rapid.T, want, got T) {
	t.Helper()
	if want != got {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func (s *model[K, V]) Check(t *rapid.T) {
	requireSound(t, s.m)
	requireSame(t, len(s.want), s.m.Len())
	visited := make(census[V], len(s.want))
	for key, value := range s.m.All() {
		visited.add(s.id(key), value)
	}
	s.requireAllVisited(t, visited)
}

func (s *model[K, V]) Load(t *rapid.T) {
	for _, key := range s.drawKeys(t) {
		value, ok := s.want[s.id(key)]
		requireSame(t, both(value, ok), both(s.m.Load(key)))
	}
}

func (s *model[K, V]) LoadMany(t *rapid.T) {
	keys := s.drawKeys(t)
	values, found := slices.Repeat([]V{s.drawValue(t)}, len(keys)), slices.Repeat([]bool{true}, len(keys))
	hits := s.m.LoadMany(keys, values, found)
	for i, key := range keys {
		value, ok := s.want[s.id(key)]
		requireSame(t, both(value, ok), both(values[i], found[i]))
		if ok {
			hits--
		}
	}
	requireSame(t, 0, hits)
}

func (s *model[K, V]) Store(t *rapid.T) {
	key, value, _ := s.draw(t)
	s.m.Store(key, value)
	s.want[s.id(key)] = value
}

func (s *model[K, V]) StoreMany(t *rapid.T) {
	for i, key := range s.drawKeys(t) {
		s.m.Store(key, s.value(i%4))
		s.want[s.id(key)] = s.value(i % 4)
	}
}

func (s *model[K, V]) Insert(t *rapid.T) {
	keys, value := s.drawKeys(t), s.drawValue(t)
	s.m.Insert(func(yield func(K, V) bool) {
		for _, key := range keys {
			s.want[s.id(key)] = value
			require.True(t, yield(key, value))
		}
	})
}

func (s *model[K, V]) Swap(t *rapid.T) {
	key, value, old := s.draw(t)
	requireSame(t, old, both(s.m.Swap(key, value)))
	s.want[s.id(key)] = value
}

// storeIfAbsent returns what LoadOrStore should.
func (s *model[K, V]) storeIfAbsent(key K, value V, old result[V]) result[V] {
	if old.OK {
		return old
	}
	s.want[s.id(key)] = value
	return both(value, false)
}

func (s *model[K, V]) LoadOrStore(t *rapid.T) {
	key, value, old := s.draw(t)
	requireSame(t, s.storeIfAbsent(key, value, old), both(s.m.LoadOrStore(key, value)))
}

func (s *model[K, V]) LoadOrCompute(t *rapid.T) {
	key, value, old := s.draw(t)
	called := false
	got := both(s.m.LoadOrCompute(key, func() V {
		s.Check(t) // the load shows nowhere
		called = true
		return value
	}))
	requireSame(t, s.storeIfAbsent(key, value, old), got)
	requireSame(t, !old.OK, called)
}

// LoadOrComputeNested resizes and reshapes the bins around a loading key.
func (s *model[K, V]) LoadOrComputeNested(t *rapid.T) {
	key, value, old := s.draw(t)
	others := slices.DeleteFunc(s.drawKeys(t), func(other K) bool { return s.id(other) == s.id(key) })
	remove, fail := rapid.Bool().Draw(t, "remove"), rapid.Bool().Draw(t, "fail")
	actual, loaded, err := s.m.LoadOrComputeContext(t.Context(), key, func(context.Context) (V, error) {
		for _, other := range others {
			if remove {
				s.m.Delete(other)
				delete(s.want, s.id(other))
			} else {
				s.m.Store(other, value)
				s.want[s.id(other)] = value
			}
		}
		if fail {
			return value, errLoader
		}
		return value, nil
	})
	if fail && !old.OK {
		require.ErrorIs(t, err, errLoader)
		requireSame(t, result[V]{}, both(actual, loaded))
		return
	}
	require.NoError(t, err)
	requireSame(t, s.storeIfAbsent(key, value, old), both(actual, loaded))
}

func (s *model[K, V]) LoadAndDelete(t *rapid.T) {
	key, _, old := s.draw(t)
	requireSame(t, old, both(s.m.LoadAndDelete(key)))
	delete(s.want, s.id(key))
}

func (s *model[K, V]) DeleteMany(t *rapid.T) {
	for _, key := range s.drawKeys(t) {
		s.m.Delete(key)
		delete(s.want, s.id(key))
	}
}

func (s *model[K, V]) CompareAndSwap(t *rapid.T) {
	key, value, old := s.draw(t)
	guess := s.drawValue(t)
	matches := old == both(guess, true)
	requireSame(t, matches, s.m.CompareAndSwap(key, guess, value))
	if matches {
		s.want[s.id(key)] = value
	}
}

func (s *model[K, V]) CompareAndDelete(t *rapid.T) {
	key, guess, old := s.draw(t)
	matches := old == both(guess, true)
	requireSame(t, matches, s.m.CompareAndDelete(key, guess))
	if matches {
		delete(s.want, s.id(key))
	}
}

func (s *model[K, V]) Compute(t *rapid.T) {
	key, value, old := s.draw(t)
	op, calls := anyOp.Draw(t, "op"), 0
	got := both(s.m.Compute(key, func(seen V, loaded bool) (V, chm.Op) {
		requireSame(t, old, both(seen, loaded))
		calls++
		return value, op
	}))
	requireSame(t, 1, calls)
	switch op {
	case chm.Keep:
		requireSame(t, old, got)
	case chm.Update:
		requireSame(t, both(value, true), got)
		s.want[s.id(key)] = value
	case chm.Remove:
		requireSame(t, result[V]{}, got)
		delete(s.want, s.id(key))
	}
}

func (s *model[K, V]) Merge(t *rapid.T) {
	key, value, old := s.draw(t)
	want := value
	if old.OK {
		want = s.drawValue(t)
	}
	requireSame(t, want, s.m.Merge(key, value, func(seen, given V) V {
		requireSame(t, old, both(seen, true))
		requireSame(t, value, given)
		return want
	}))
	s.want[s.id(key)] = want
}

func (s *model[K, V]) DeleteFunc(t *rapid.T) {
	spared, visited, before := s.drawValue(t), census[V]{}, len(s.want)
	removed := s.m.DeleteFunc(func(key K, value V) bool {
		visited.add(s.id(key), value)
		return value != spared
	})
	s.requireAllVisited(t, visited)
	s.rewrite(func(old V) (V, bool) { return old, old == spared })
	requireSame(t, before-len(s.want), removed)
}

func (s *model[K, V]) UpdateAll(t *rapid.T) {
	next, visited := s.drawValue(t), census[V]{}
	s.m.UpdateAll(func(key K, value V) V {
		visited.add(s.id(key), value)
		return next
	})
	s.requireAllVisited(t, visited)
	s.rewrite(func(V) (V, bool) { return next, true })
}

func (s *model[K, V]) ComputeAll(t *rapid.T) {
	ops := map[V]chm.Op{}
	for i := range 4 {
		ops[s.value(i)] = anyOp.Draw(t, "op")
	}
	next, visited := s.drawValue(t), census[V]{}
	s.m.ComputeAll(func(key K, value V) (V, chm.Op, bool) {
		visited.add(s.id(key), value)
		return next, ops[value], false
	})
	s.requireAllVisited(t, visited)
	s.rewrite(func(old V) (V, bool) {
		if ops[old] == chm.Update {
			return next, true
		}
		return old, ops[old] == chm.Keep
	})
}

// Random must give an entry of the model.
func (s *model[K, V]) Random(t *rapid.T) {
	key, value, ok := s.m.Random()
	if requireSame(t, len(s.want) > 0, ok); ok {
		entry := entryOf(s.id(key), value)
		require.Positive(t, s.census()[entry], "%v is not in the map", entry)
	}
}

// Pop puts the entry back, so that what follows does not depend on the map's choice.
func (s *model[K, V]) Pop(t *rapid.T) {
	key, value, ok := s.m.Pop()
	if requireSame(t, len(s.want) > 0, ok); ok {
		requireSame(t, len(s.want)-1, s.m.Len())
		requireSame(t, both(value, false), both(s.m.LoadOrStore(key, value)))
	}
}

func (s *model[K, V]) PopAll(t *rapid.T) {
	popped := census[V]{}
	for key, value, ok := s.m.Pop(); ok; key, value, ok = s.m.Pop() {
		popped.add(s.id(key), value)
	}
	s.requireAllVisited(t, popped)
	clear(s.want)
}

func (s *model[K, V]) Count(t *rapid.T) {
	requireSame(t, len(s.want), len(slices.Collect(s.m.Keys())))
	requireSame(t, len(s.want), len(slices.Collect(s.m.Values())))
	requireSame(t, len(s.want), s.m.Stats().Len)
}

// Clone goes on with the clone, and spoils the original to show what they share.
func (s *model[K, V]) Clone(t *rapid.T) {
	original, spoiled := s.m, s.drawValue(t)
	s.m = cloneOf(original)
	original.UpdateAll(func(K, V) V { return spoiled })
	original.DeleteFunc(func(K, V) bool { return true })
}

func (s *model[K, V]) Clear(*rapid.T) {
	s.m.Clear()
	clear(s.want)
}
