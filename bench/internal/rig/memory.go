package rig

import (
	"cmp"
	"math"
	"runtime"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// The units of memory. What keys and values point to is made beforehand, and is not counted.
const (
	BytesPerEntry = "B/entry"
	BytesPerMap   = "B/map"
)

// bytesOverDoubling averages from the cell's size to its double, since any one
// size flatters the map that happens to be fullest there.
func (f *fixture[K, V]) bytesOverDoubling() (measure.Reading, error) {
	sizes := make([]int, 16)
	for i := range sizes {
		sizes[i] = int(float64(f.size) * math.Exp2((float64(i)+0.5)/float64(len(sizes))))
	}
	return f.bytesAt(sizes...)
}

// bytesAt grows a map through the sizes, or many maps if they are small, and
// returns the mean.
func (f *fixture[K, V]) bytesAt(sizes ...int) (measure.Reading, error) {
	largest := sizes[len(sizes)-1]
	keys, maps := f.draw(ascending(largest)), make([]any, max(1, 20_000/largest))
	var stored int
	var perMap, perEntry float64
	before := settledBytes()
	for i := range maps {
		maps[i] = f.newMap()
	}
	for _, size := range sizes {
		for _, m := range maps {
			f.run(m, part(keys, stored, size))
		}
		stored = size
		each := float64(measure.LiveBytes()-before) / float64(len(maps)*len(sizes))
		perMap, perEntry = perMap+each, perEntry+each/float64(size)
	}
	runtime.KeepAlive(keys)
	return measure.Reading{Ops: largest, Values: map[string]float64{BytesPerMap: perMap, BytesPerEntry: perEntry}}, f.expectCensus(maps[0], largest)
}

// settledBytes collects twice, since a sync.Pool keeps its contents through one collection.
func settledBytes() int64 {
	runtime.GC()
	return measure.LiveBytes()
}

func (f *fixture[K, V]) fillCost() (measure.Reading, error) {
	keys := f.draw(ascending(f.size))
	before := settledBytes()
	m := f.newMap()
	reading, err := measure.Time(func() (int, error) { return f.size, f.apply(m, keys, f.size) })
	reading.Values[BytesPerEntry] = float64(measure.LiveBytes()-before) / float64(f.size)
	runtime.KeepAlive(keys)
	return reading, cmp.Or(err, f.expectCensus(m, f.size))
}

// CollectionMs is the time of a full collection.
const CollectionMs = "gc-ms"

// collectionTime collects a heap that is one map, with a key and a value of its own for each entry.
func (f *fixture[K, V]) collectionTime() (measure.Reading, error) {
	m, entry := f.newMap(), f.draw(ascending(1))
	entry.Values = new([2]V)
	for i := range f.size {
		entry.Keys[0], entry.Values[0] = f.key(i), f.value(i)
		f.run(m, entry)
	}
	runtime.GC() // the fill's garbage is not the subject
	start := time.Now()
	runtime.GC()
	return measure.Reading{Ops: 1, Values: map[string]float64{CollectionMs: time.Since(start).Seconds() * 1000}}, f.expectCensus(m, f.size)
}
