package mapbench

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
	"github.com/concurrent/concurrent/chm"
)

// plainChm is chm without the feature: a loop of Loads, or Reduce on one worker.
const plainChm = "chm-plain"

// A feature is a part of chm's API beyond sync.Map's. Except for Reduce, it
// runs on one goroutine.
type feature struct {
	name       string
	sizes      []int
	contenders []string
}

var (
	pair          = []string{subject, baseline}
	trio          = []string{subject, baseline, plainChm}
	ordinarySizes = []int{900, 70_000}

	features = []feature{
		{"loadmany", []int{100, 3_000_000}, trio},
		{"loadbytes", ordinarySizes, pair},
		{"loadorcompute-hit", ordinarySizes, pair},
		{"loadorcompute-miss", ordinarySizes, pair},
		{"clone", ordinarySizes, pair},
		{"deletefunc", ordinarySizes, pair},
		{"updateall", ordinarySizes, pair},
		{"insert", ordinarySizes, pair},
		{"set-add", ordinarySizes, pair},
		{"set-contains", ordinarySizes, pair},
		{"reduce", []int{500_000}, trio},
	}
)

func featureNames() (names []string) {
	for _, f := range features {
		names = append(names, f.name)
	}
	return names
}

// Features compares each feature with the nearest thing in xsync.
var Features = measure.Suite{
	Name:       "features",
	About:      "batches, loaders, bulk work and sets against xsync's equivalents",
	Workloads:  featureNames(),
	Shapes:     []string{stringPtr.name, intInt.name},
	Contenders: trio,
	Plan: func(o measure.Options) []measure.Trial {
		o.Span = cmp.Or(o.Span, 20*time.Millisecond)
		return slices.Concat(planFeatures(stringPtr, o), planFeatures(intInt, o))
	},
	Report: func(w io.Writer, r *measure.Results, _ measure.Options) {
		var cells []measure.Cell
		for _, name := range featureNames() {
			cells = append(cells, r.Of(name)...)
		}
		report.Cells(w, "Wall time for each key, ns", r, cells, measure.NsPerOp, subject, baseline)
		table := report.NewTable("LoadMany over chm's own loop of Loads, and Reduce on two workers over one", "cell", "speed")
		for _, cell := range cells {
			if len(r.Rounds(cell, plainChm)) > 0 {
				table.Add(cell.String(), report.Ratio(r.Ratio(cell, subject, plainChm, measure.NsPerOp)))
			}
		}
		table.Print(w)
	},
}

func planFeatures[K, V comparable](s shape[K, V], o measure.Options) (trials []measure.Trial) {
	for _, f := range features {
		if !measure.Allows(o.Shapes, s.name) || !measure.Allows(o.Workloads, f.name) || f.name == "loadbytes" && s.name != stringPtr.name {
			continue
		}
		for _, size := range measure.Or(o.Sizes, f.sizes...) {
			cell := measure.Cell{Workload: f.name, Shape: s.name, Size: size}
			trials = append(trials, measure.Single(cell, measure.Among(o.Contenders, f.contenders, f.contenders...), cmp.Or(o.Rounds, 3),
				func() func(string) (measure.Reading, error) {
					return (&featureInputs[K, V]{s, size, o.Span, s.keys(size), s.values()}).featureTurn(f.name)
				}))
		}
	}
	return trials
}

// featureInputs is apart from fixture so that the features are compiled for two
// shapes, not for all of them.
type featureInputs[K, V comparable] struct {
	shape[K, V]
	size   int
	span   time.Duration
	stored []K
	pool   *valuePool[V]
}

func (f *featureInputs[K, V]) featureTurn(name string) func(contender string) (measure.Reading, error) {
	switch name {
	case "loadmany":
		return timeLookups(f.span, f.uniform(0, f.size), f.loadMany)
	case "loadbytes":
		return bytesTurn(any(f).(*featureInputs[string, *record]))
	case "loadorcompute-hit":
		return timeLookups(f.span, f.uniform(0, f.size), f.loadOrComputeHit)
	case "set-contains":
		return timeLookups(f.span, f.uniform(0, f.size), f.setContains)
	case "reduce":
		return f.reduce
	default:
		return f.bulkTurn(name)
	}
}

func (f *featureInputs[K, V]) filledChm() *chm.Map[K, V] {
	m := chm.New[K, V]()
	(&chmLoops[K, V]{m: m}).store(f.stored, f.pool)
	return m
}

func (f *featureInputs[K, V]) filledXsync() *xsync.Map[K, V] {
	m := xsync.NewMap[K, V]()
	(&xsyncLoops[K, V]{m: xsyncMap[K, V]{m}}).store(f.stored, f.pool)
	return m
}

// A lookup counts how many of the keys are present.
type lookup[K any] func(keys []K) (found int)

// timeLookups expects every key of order to be present.
func timeLookups[K any](span time.Duration, order []K, setUp func(contender string) lookup[K]) func(string) (measure.Reading, error) {
	return func(contender string) (measure.Reading, error) {
		look := setUp(contender)
		runtime.GC()
		return measure.Throughput(1, span, overBatches(order, 1, func(keys []K) error {
			return measure.Expect("keys found", look(keys), len(keys))
		}))
	}
}

// loadMany asks for 100 keys at a time. The loops fill the same result slices.
func (f *featureInputs[K, V]) loadMany(contender string) lookup[K] {
	const perCall = 100
	values, found := make([]V, perCall), make([]bool, perCall)
	var call lookup[K]
	switch contender {
	case subject:
		m := f.filledChm()
		call = func(keys []K) int { return m.LoadMany(keys, values, found) }
	case plainChm:
		m := f.filledChm()
		call = func(keys []K) (hits int) {
			for i, key := range keys {
				values[i], found[i] = m.Load(key)
				hits += one(found[i])
			}
			return hits
		}
	default:
		m := f.filledXsync()
		call = func(keys []K) (hits int) {
			for i, key := range keys {
				values[i], found[i] = m.Load(key)
				hits += one(found[i])
			}
			return hits
		}
	}
	return func(keys []K) (hits int) {
		for part := range slices.Chunk(keys, perCall) {
			hits += call(part)
		}
		return hits
	}
}

func bytesTurn(f *featureInputs[string, *record]) func(string) (measure.Reading, error) {
	var order [][]byte
	for _, key := range f.uniform(0, f.size) {
		order = append(order, []byte(key))
	}
	return timeLookups(f.span, order, func(contender string) lookup[[]byte] {
		if contender == subject {
			m := f.filledChm()
			return func(keys [][]byte) (found int) {
				for _, key := range keys {
					_, ok := chm.LoadBytes(m, key)
					found += one(ok)
				}
				return found
			}
		}
		m := f.filledXsync()
		return func(keys [][]byte) (found int) {
			for _, key := range keys {
				_, ok := m.Load(string(key))
				found += one(ok)
			}
			return found
		}
	})
}

func (f *featureInputs[K, V]) loadOrComputeHit(contender string) lookup[K] {
	if contender == subject {
		return f.loadOrComputeChm(f.filledChm())
	}
	return f.loadOrComputeXsync(f.filledXsync())
}

func (f *featureInputs[K, V]) loadOrComputeChm(m *chm.Map[K, V]) lookup[K] {
	return func(keys []K) (found int) {
		for _, key := range keys {
			_, loaded := m.LoadOrCompute(key, func() V { return f.pool[0] })
			found += one(loaded)
		}
		return found
	}
}

func (f *featureInputs[K, V]) loadOrComputeXsync(m *xsync.Map[K, V]) lookup[K] {
	return func(keys []K) (found int) {
		for _, key := range keys {
			_, loaded := m.LoadOrCompute(key, func() (V, bool) { return f.pool[0], false })
			found += one(loaded)
		}
		return found
	}
}

// newSet returns a function that counts the keys it adds, and one that counts those present.
func newSet[K comparable](contender string) (add, contains lookup[K]) {
	if contender == subject {
		set := new(chm.Set[K])
		add = func(keys []K) (added int) {
			for _, key := range keys {
				added += one(set.Add(key))
			}
			return added
		}
		return add, func(keys []K) (found int) {
			for _, key := range keys {
				found += one(set.Contains(key))
			}
			return found
		}
	}
	set := xsyncLoops[K, struct{}]{m: xsyncMaker[K, struct{}]{}.newMap()}
	add = func(keys []K) (added int) {
		for _, key := range keys {
			_, loaded := set.m.LoadOrStore(key, struct{}{})
			added += one(!loaded)
		}
		return added
	}
	return add, func(keys []K) int {
		found, _ := set.load(keys)
		return found
	}
}

func (f *featureInputs[K, V]) setContains(contender string) lookup[K] {
	add, contains := newSet[K](contender)
	add(f.stored)
	return contains
}

// reduce counts the entries that hold a value. xsync ranges on one goroutine.
func (f *featureInputs[K, V]) reduce(contender string) (measure.Reading, error) {
	var zero V
	var count func() (int, error)
	workers := 1 + one(contender == subject)
	if contender == baseline {
		m := f.filledXsync()
		count = func() (sum int, _ error) {
			for _, value := range m.AllRelaxed() {
				sum += one(value != zero)
			}
			return sum, nil
		}
	} else {
		m := f.filledChm()
		count = func() (int, error) {
			return chm.Reduce(context.Background(), m, workers, 0,
				func(_ K, value V) int { return one(value != zero) }, func(a, b int) int { return a + b })
		}
	}
	runtime.GC()
	return measure.Throughput(1, f.span, func(int) (int, error) {
		sum, err := count()
		return f.size, cmp.Or(err, measure.Expect("the sum", sum, f.size))
	})
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
