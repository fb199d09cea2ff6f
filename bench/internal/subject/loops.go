//go:build bench

package subject

import "github.com/concurrent/concurrent/bench/internal/input"

type batch = input.Batch[K, V]

type anyTable interface {
	Load(key K) (V, bool)
	Store(key K, value V)
	Delete(key K)
	Range(f func(K, V) bool)
}

// Subject is what the rig runs.
var Subject = input.Subject[K, V]{Makers: makers, Loops: loops}

var (
	makers = map[string]func() any{"map": func() any { return newTable() }}
	loops  = map[string]input.Loop[K, V]{"load": load, "store": store, "mix": mix, "replace": replace, "range": scan, "tiny": tiny}
)

func load(subject any, b batch) (found int, last V) {
	m := subject.(handle)
	for _, key := range b.Keys {
		if value, ok := m.Load(key); ok {
			found++
			last = value
		}
	}
	return found, last
}

func store(subject any, b batch) (stored int, _ V) {
	m := subject.(handle)
	for i, key := range b.Keys {
		m.Store(key, b.Values[b.Picks[i]&1])
	}
	return len(b.Keys), b.Values[0]
}

// mix counts its Stores and the Loads that hit.
func mix(subject any, b batch) (count int, last V) {
	m := subject.(handle)
	for i := 0; i < len(b.Keys); i += input.MixPeriod {
		m.Store(b.Keys[i], b.Values[b.Picks[i]&1])
		count++
		for _, key := range b.Keys[i+1 : i+input.MixPeriod] {
			if value, ok := m.Load(key); ok {
				count++
				last = value
			}
		}
	}
	return count, last
}

// replace deletes a key and stores the next, by turns.
func replace(subject any, b batch) (count int, _ V) {
	m := subject.(handle)
	for keys := b.Keys; len(keys) >= 2; keys = keys[2:] {
		m.Delete(keys[0])
		m.Store(keys[1], b.Values[0])
	}
	return len(b.Keys), b.Values[0]
}

func scan(subject any, _ batch) (seen int, last V) {
	var lastKey K
	subject.(handle).Range(func(key K, value V) bool {
		seen++
		lastKey, last = key, value
		return true
	})
	keep(lastKey)
	return seen, last
}

//go:noinline
func keep(K) {}

// tiny makes a map, stores a few keys, loads as many and drops the map, over
// and over. Its subject is the maker, which puts each map on the heap.
func tiny(maker any, b batch) (found int, last V) {
	newMap := maker.(func() any)
	for keys := b.Keys; len(keys) > 0; keys = keys[2*input.TinySize:] {
		m := newMap().(handle)
		for _, key := range keys[:input.TinySize] {
			m.Store(key, b.Values[0])
		}
		for _, key := range keys[input.TinySize : 2*input.TinySize] {
			if value, ok := m.Load(key); ok {
				found++
				last = value
			}
		}
	}
	return found, last
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
