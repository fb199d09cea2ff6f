package rig

import (
	"runtime"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// Percentiles are those that a growing map reports, each with the unit NAME-ns.
var Percentiles = []struct {
	Name string
	rank float64
}{{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"p99.99", 99.99}, {"p99.999", 99.999}, {"worst", 100}}

// storeLatency times each Store of a fill, with one reading of the clock in it.
func (f *fixture[K, V]) storeLatency() (measure.Reading, error) {
	m, keys := f.newMap(), f.draw(ascending(f.size))
	latencies := hdrhistogram.New(1, int64(time.Hour), 2)
	runtime.GC()
	start := time.Now()
	var previous time.Duration
	for i := range f.size {
		f.run(m, part(keys, i, i+1))
		now := time.Since(start)
		if err := latencies.RecordValue(int64(now - previous)); err != nil {
			return measure.Reading{}, err
		}
		previous = now
	}
	reading := measure.Reading{Ops: f.size, Values: map[string]float64{}}
	for _, p := range Percentiles {
		reading.Values[p.Name+"-ns"] = float64(latencies.ValueAtPercentile(p.rank))
	}
	return reading, f.expectCensus(m, f.size)
}
