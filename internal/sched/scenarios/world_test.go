//go:build chm_sched

package scenarios

import (
	"cmp"
	"slices"
	"testing"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/internal/sched"
	"github.com/concurrent/concurrent/internal/sched/schedtest"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/monitorcore"
)

func TestMain(m *testing.M) {
	schedtest.Main(m, "chm:", "forwarding:", "waits:", "lock: inflate", "lock: deflate", "lock: park")
}

// A key's last hexadecimal digit is the bottom of its hash, so 0x01 and 0x11
// share a bin for good, and 0x01 and 0x03 until there are four bins.
const keyLimit = 0x80

// entriesPerBin is the load at which a table doubles, with tiny thresholds.
const entriesPerBin = 2

// key holds a key's number, and perhaps its complement, so that a torn one is no key.
// With a user's hash, writes of an array of two go through the typed probe, and
// those of a scalar through the engine's own search.
type key interface{ [1]int | [2]int32 }

func keyOf[K key](n int) (k K) {
	switch k := any(&k).(type) {
	case *[1]int:
		k[0] = n
	case *[2]int32:
		k[0], k[1] = int32(n), ^int32(n)
	}
	return k
}

func numberOf[K key](k K) int {
	if scalar, ok := any(k).([1]int); ok {
		return scalar[0]
	}
	return int(any(k).([2]int32)[0])
}

// A hashing makes a map with room for that many entries.
type hashing[K key, V value] func(capacity int) *chm.HashedMap[K, V]

func ownTags[K key, V value](capacity int) *chm.HashedMap[K, V] {
	return chm.NewHashed[K, V](chm.Hasher[K]{Hash: func(k K, _ uint64) uint64 {
		n := numberOf(k)
		return uint64(n+n>>4+2)<<56 | uint64(n&15)
	}}, chm.WithCapacity(capacity))
}

// Under oneTag a reused slot gets its old tag back, and trees need Compare.
func oneTag[K key, V value](capacity int) *chm.HashedMap[K, V] {
	return chm.NewHashed[K, V](chm.Hasher[K]{
		Hash:    func(k K, _ uint64) uint64 { return uint64(numberOf(k) & 15) },
		Compare: func(a, b K) int { return cmp.Compare(numberOf(a), numberOf(b)) },
	}, chm.WithCapacity(capacity))
}

// ownEqual gives all keys one hash, and fails the run if it is shown a torn or cleared one.
func ownEqual[K key, V value](capacity int) *chm.HashedMap[K, V] {
	return chm.NewHashed[K, V](chm.Hasher[K]{
		Hash: func(K, uint64) uint64 { return 0 },
		Equal: func(a, b K) bool {
			if a != keyOf[K](numberOf(a)) || b != keyOf[K](numberOf(b)) {
				sched.Failf("Equal was given %v and %v", a, b)
			}
			return a == b
		},
	}, chm.WithCapacity(capacity))
}

// ownHash is the map's own, which puts keys where it likes, but has the shortest probes.
func ownHash[K key, V value](int) *chm.HashedMap[K, V] { return new(chm.HashedMap[K, V]) }

// shape is a type of key and of value, and a way to hash. It returns the scenario in which
// the actors start from the situation.
type shape struct {
	name     string
	scenario func(*situation, []actor)
}

// The map overwrites a word in place, a pair through a spare slot, and a large
// value by way of a box.
var (
	words         = shapeOf("word", ownTags[[2]int32, [1]int])
	wordsOneTag   = shapeOf("word-one-tag", oneTag[[2]int32, [1]int])
	pairs         = shapeOf("pair", ownTags[[2]int32, [2]int])
	pairsOneTag   = shapeOf("pair-one-tag", oneTag[[1]int, [2]int])
	boxes         = shapeOf("box", ownTags[[1]int, [13]int])
	boxesOneTag   = shapeOf("box-one-tag", oneTag[[1]int, [13]int])
	scalars       = shapeOf("scalar", ownHash[[1]int, [1]int])
	checkedKeys   = shapeOf("own-equal", ownEqual[[2]int32, [1]int])
	allShapes     = []shape{words, wordsOneTag, pairs, pairsOneTag, boxes, boxesOneTag}
	typicalShapes = []shape{words, pairsOneTag}
)

// value holds one number in every word, so that a torn copy shows.
type value interface{ [1]int | [2]int | [13]int }

func encode[V value](n int16) (v V) {
	for i := range len(v) {
		v[i] = int(n)
	}
	return v
}

func decode[V value](v V, present bool) int16 {
	if v != encode[V](int16(v[0])) || present != (v[0] != absent) {
		sched.Failf("the map returned the torn or cleared value %v (present: %v)", v, present)
	}
	return int16(v[0])
}

// world is one run's map, and the record of what was done to it.
type world[K key, V value] struct {
	m       *chm.HashedMap[K, V]
	start   contents
	history history
	keys    []int    // all that were present at the start, or have been written since
	asked   []int    // by LoadMany: those present at the start
	written [9]int16 // for each thread, how many values it has made
	actors  int
	running int // actors that have not finished
	loading [keyLimit]seam.Bool
	// detaching is set once loaders of one key may overlap.
	detaching bool
	// orphans are the loads that their first callers have left.
	orphans []*event
	ctx     *steppedContext
}

func shapeOf[K key, V value](name string, newMap hashing[K, V]) shape {
	return shape{name, func(s *situation, actors []actor) {
		w := &world[K, V]{m: newMap(s.minBins * entriesPerBin)}
		w.prepare(s)
		w.actors, w.running = len(actors), len(actors)
		for _, a := range actors {
			start := sched.Go
			if a.lockFree {
				start = sched.GoLockFree
			}
			start(a.name, func() {
				w.perform(a.ops)
				w.running--
			})
		}
		if s.after != nil {
			sched.Finally(func() { s.after(w.m.Stats()) })
		}
		sched.Finally(w.check)
	}}
}

func (w *world[K, V]) prepare(s *situation) {
	for _, o := range s.setup {
		if o.kind == kindDelete {
			w.m.Delete(keyOf[K](o.key))
			w.start[o.key] = absent
		} else {
			w.start[o.key] = w.fresh()
			w.m.Store(keyOf[K](o.key), encode[V](w.start[o.key]))
		}
	}
	for key, value := range w.start {
		if value != absent {
			w.keys = append(w.keys, key)
		}
	}
	w.asked = w.keys
	if s.inspect != nil {
		s.inspect(w.m.Stats())
	}
}

// fresh returns a value that no other write uses. Its hundreds name the thread.
func (w *world[K, V]) fresh() int16 {
	thread := sched.ThreadID()
	w.written[thread]++
	return int16(100*thread) + w.written[thread]
}

func (w *world[K, V]) mention(key int) {
	if !slices.Contains(w.keys, key) {
		w.keys = append(w.keys, key)
	}
}

// collect gathers what an iteration yields.
func collect[K key, V value](all func(func(K, V) bool)) (seen contents) {
	for key, v := range all {
		seen.add(numberOf(key), decode(v, true))
	}
	return seen
}

func (c *contents) add(key int, value int16) {
	if c[key] != absent {
		sched.Failf("key %#02x was visited twice", key)
	}
	c[key] = value
}

func (w *world[K, V]) check() {
	end := collect(w.m.All())
	w.adoptOrphans()
	if !w.history.linearizable(&w.start, &end) {
		sched.Failf("no atomic map goes from %v to %v by\n%v", w.start, end, w.history)
	}
	w.checkAtRest(&end)
	if c := monitorcore.ReadCounters(); c.Inflations != c.Deflations {
		sched.Failf("a monitor is still inflated: %+v", c)
	}
	// Inserts that race the striping of the count may leave a doubling to the next.
	stats := w.m.Stats()
	if !stats.Resizing && stats.Shrinks == 0 && stats.Len > entriesPerBin*stats.Bins+w.actors {
		sched.Failf("the table has stopped growing: %+v", stats)
	}

	w.checkNoLoadIsLeft(&end)
	if stats.Resizing {
		w.finishResize(stats.Bins)
		w.checkAtRest(&end)
	}
}

// finishResize makes writes that change nothing, each of which must help.
func (w *world[K, V]) finishResize(bins int) {
	for range 4 {
		for range bins {
			w.m.Compute(keyOf[K](0), func(v V, _ bool) (V, chm.Op) { return v, chm.Keep })
		}
		if !w.m.Stats().Resizing {
			return
		}
	}
	sched.Failf("further writes do not finish the resize")
}

func (w *world[K, V]) checkAtRest(want *contents) {
	entries := 0
	for _, key := range w.keys {
		if got := decode(w.m.Load(keyOf[K](key))); got != want[key] {
			sched.Failf("at rest, Load finds %d for key %#02x, and Range found %v", got, key, *want)
		}
		if want[key] != absent {
			entries++
		}
	}
	if got := w.m.Len(); got != entries {
		sched.Failf("at rest, Len is %d for %v", got, *want)
	}
	if err := w.m.CheckInvariants(); err != nil {
		sched.Failf("%v", err)
	}
}
