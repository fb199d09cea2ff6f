package mapbench

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
)

var percentiles = []struct {
	name string
	rank float64
}{{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"p99.99", 99.99}, {"p99.999", 99.999}, {"worst", 100}}

// Growth times each Store of a fill.
var Growth = measure.Suite{
	Name:       "growth",
	About:      "latency percentiles and the worst Store in a fill to 4M",
	Shapes:     shapeNames(allShapes),
	Contenders: contenders,
	Plan: func(o measure.Options) []measure.Trial {
		rounds := 1
		if o.Full {
			rounds = 3
		}
		o.HeldOut = false // one shape is enough, and each takes seconds
		return planProbe("growth", anyShape.storeLatency, chosenShapes(o, intInt), measure.Or(o.Sizes, 4_000_000), allContenders(o), cmp.Or(o.Rounds, rounds))
	},
	Report: reportGrowth,
	Charts: chartGrowth,
}

// storeLatency includes one reading of the clock in each Store.
func (s shape[K, V]) storeLatency(contender string, size int) (measure.Reading, error) {
	keys, pool := s.keys(size), s.values()
	latencies := hdrhistogram.New(1, int64(time.Hour), 2)
	d := newDriver[K, V](entrant{name: contender})
	m := d.table()
	runtime.GC()
	start := time.Now()
	var previous time.Duration
	for i, key := range keys {
		m.Store(key, pool[i%poolSize])
		now := time.Since(start)
		if err := latencies.RecordValue(int64(now - previous)); err != nil {
			return measure.Reading{}, err
		}
		previous = now
	}
	reading := measure.Reading{Ops: size, Values: map[string]float64{}}
	for _, p := range percentiles {
		reading.Values[p.name+"-ns"] = float64(latencies.ValueAtPercentile(p.rank))
	}
	return reading, expectSize(d, size)
}

func reportGrowth(w io.Writer, r *measure.Results, _ measure.Options) {
	header := []string{"contender"}
	for _, p := range percentiles {
		header = append(header, p.name)
	}
	for _, cell := range r.Cells {
		table := report.NewTable("Latency of one Store in "+cell.String(), append(header, "worst over chm's")...)
		for _, contender := range r.Contenders {
			row := []string{contender}
			for _, p := range percentiles {
				row = append(row, report.Duration(r.Median(cell, contender, p.name+"-ns")))
			}
			table.Add(append(row, report.Ratio(r.Ratio(cell, subject, contender, "worst-ns")))...)
		}
		table.Print(w)
	}
}

func chartGrowth(dir string, r *measure.Results) error {
	cell := r.Cells[0]
	chart := report.Chart{
		Title: fmt.Sprintf("Latency of one Store while a map grows to %s entries, %s", report.Count(float64(cell.Size)), cell.Shape),
		X:     "percentile", Y: "latency", LogY: true, FormatY: report.Duration,
	}
	for _, p := range percentiles {
		chart.Ticks = append(chart.Ticks, p.name)
	}
	for _, contender := range r.Contenders {
		series := report.Series{Name: contender}
		for i, p := range percentiles {
			series.X = append(series.X, float64(i))
			series.Y = append(series.Y, r.Median(cell, contender, p.name+"-ns"))
		}
		chart.Series = append(chart.Series, series)
	}
	return report.SaveLines(filepath.Join(dir, "growth.svg"), chart)
}

func closestRivals(o measure.Options) []string {
	return measure.Among(o.Contenders, contenders, pair...)
}

// Scale uses sizes that are powers of two apart, so that each map is at the same
// point of its doubling in all of them.
var Scale = measure.Suite{
	Name:       "scale",
	About:      "fill time and bytes an entry up to 20M entries",
	Shapes:     shapeNames(allShapes),
	Contenders: contenders,
	Plan: func(o measure.Options) []measure.Trial {
		sizes := measure.Or(o.Sizes, 20_000_000/64, 20_000_000/8, 20_000_000)
		return planProbe("scale", anyShape.fillCost, chosenShapes(o, intInt), sizes, closestRivals(o), cmp.Or(o.Rounds, 3))
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		report.Cells(w, "Fill time, ns an entry", r, r.Cells, measure.NsPerOp, subject, baseline)
		report.Cells(w, "Bytes an entry", r, r.Cells, bytesPerEntry, subject, baseline)
	},
}

func (s shape[K, V]) fillCost(contender string, size int) (measure.Reading, error) {
	keys, pool := s.keys(size), s.values()
	before := settledBytes()
	d := newDriver[K, V](entrant{name: contender})
	reading, err := measure.Time(1, func() (int, error) {
		d.store(keys, pool)
		return size, nil
	})
	reading.Values[bytesPerEntry] = float64(measure.LiveBytes()-before) / float64(size)
	runtime.KeepAlive(keys)
	runtime.KeepAlive(pool)
	return reading, cmp.Or(err, expectSize(d, size))
}

// Collector times a full collection of a heap that is one map, with its keys and values.
var Collector = measure.Suite{
	Name:       "gc",
	About:      "time of a full collection with a map of 4M entries",
	Shapes:     shapeNames(allShapes),
	Contenders: contenders,
	Plan: func(o measure.Options) []measure.Trial {
		return planProbe("gc", anyShape.collectionTime, chosenShapes(o, stringPtr, intInt), measure.Or(o.Sizes, 4_000_000), closestRivals(o), cmp.Or(o.Rounds, 3))
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		report.Cells(w, "A full collection, ms", r, r.Cells, "gc-ms", subject, baseline)
	},
}

func (s shape[K, V]) collectionTime(contender string, size int) (measure.Reading, error) {
	d := newDriver[K, V](entrant{name: contender})
	m := d.table()
	for i := range size {
		m.Store(s.key(i), s.value(i))
	}
	runtime.GC() // the fill's garbage is not the subject
	return measure.Reading{Ops: 1, Values: map[string]float64{"gc-ms": measure.Collection().Seconds() * 1000}}, expectSize(d, size)
}
