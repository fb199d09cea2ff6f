package mapbench

// The contenders' names.
const (
	subject  = "chm"
	baseline = "xsync"
	adapted  = "adapter"
)

var contenders = []string{subject, baseline, "syncmap", "cmap", "rwmutex"}

// A table is what the workloads need of a map.
type table[K, V comparable] interface {
	Load(key K) (V, bool)
	Store(key K, value V)
	Delete(key K)
	Range(f func(K, V) bool)
}

// A driver runs batches of operations on one contender's map.
type driver[K, V comparable] interface {
	// reset gives the driver a new, empty map.
	reset()
	table() table[K, V]
	load(keys []K) (found int, last V)
	store(keys []K, values *valuePool[V])
	// mix stores one key in each mixPeriod, and loads the rest.
	mix(keys []K, values *valuePool[V]) (found int, last V)
	// replace deletes and stores by turns.
	replace(leaving, entering []K, values *valuePool[V])
	scan(passes int) (seen int, lastKey K, last V)
	// build makes a map of each size keys, looks up as many probes in it if
	// there are any, and keeps only the last map.
	build(size int, keys, probes []K, values *valuePool[V]) (found int)
}

// The "contender" that the loops are written for: any other, behind an interface.
type (
	boxedMap[K, V comparable]   = table[K, V]
	boxedMaker[K, V comparable] struct{ source driver[K, V] }
)

func (b boxedMaker[K, V]) newMap() table[K, V] {
	b.source.reset()
	return b.source.table()
}

// An entrant is a contender and the way to call it.
type entrant struct {
	name  string
	boxed bool
}

// newDriver returns a driver with an empty map.
func newDriver[K, V comparable](e entrant) (d driver[K, V]) {
	switch e.name {
	case subject:
		d = new(chmLoops[K, V])
	case baseline:
		d = new(xsyncLoops[K, V])
	case "syncmap":
		d = new(syncmapLoops[K, V])
	case "cmap":
		d = new(cmapLoops[K, V])
	case "rwmutex":
		d = new(rwmutexLoops[K, V])
	case adapted:
		d = new(adapterLoops[K, V])
	}
	if e.boxed {
		d = &boxedLoops[K, V]{maker: boxedMaker[K, V]{d}}
	}
	d.reset()
	return d
}
