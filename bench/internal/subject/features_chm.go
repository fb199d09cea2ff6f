//go:build bench_chm && bench_features

package subject

import (
	"context"

	"github.com/concurrent/concurrent/chm"
)

func init() {
	loops["loadmany"] = func(subject any, b batch) (hits int, _ V) {
		m := subject.(table)
		var values [manyKeys]V
		var found [manyKeys]bool
		for keys := b.Keys; len(keys) > 0; keys = keys[manyKeys:] {
			hits += m.LoadMany(keys[:manyKeys], values[:], found[:])
		}
		return hits, values[0]
	}
	workers := 2
	if contender == "chm-plain" {
		loops["loadmany"], workers = loadEach, 1
	}
	loops["reduce"] = func(subject any, b batch) (int, V) {
		var zero V
		sum, err := chm.Reduce(context.Background(), subject.(table), workers, 0,
			func(_ K, value V) int { return one(value != zero) }, func(a, b int) int { return a + b })
		if err != nil {
			panic(err)
		}
		return sum, b.Values[0]
	}
	loops["insert"] = func(subject any, b batch) (int, V) {
		subject.(table).Insert(entries(b))
		return subject.(table).Len(), b.Values[0]
	}
	loops["clone"] = func(subject any, b batch) (int, V) { return subject.(table).Clone().Len(), b.Values[0] }
	loops["deletefunc"] = func(subject any, b batch) (int, V) {
		return subject.(table).DeleteFunc(func(_ K, value V) bool { return value == b.Values[1] }), b.Values[0]
	}
	loops["updateall"] = func(subject any, b batch) (updated int, _ V) {
		subject.(table).UpdateAll(func(_ K, value V) V {
			updated++
			return b.Values[one(value == b.Values[0])]
		})
		return updated, b.Values[0]
	}

	makers["set"] = func() any { return new(chm.Set[K]) }
	loops["set-add"] = func(subject any, b batch) (added int, _ V) {
		set := subject.(*chm.Set[K])
		for _, key := range b.Keys {
			added += one(set.Add(key))
		}
		return added, b.Values[0]
	}
	loops["set-contains"] = func(subject any, b batch) (found int, _ V) {
		set := subject.(*chm.Set[K])
		for _, key := range b.Keys {
			found += one(set.Contains(key))
		}
		return found, b.Values[0]
	}
}
