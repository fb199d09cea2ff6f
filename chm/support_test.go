//go:build !chm_sched

package chm_test

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/limits"
	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/testmode"
)

// syncMap is the methods of sync.Map.
type syncMap[K, V any] interface {
	Load(key K) (V, bool)
	Store(key K, value V)
	LoadOrStore(key K, value V) (V, bool)
	LoadAndDelete(key K) (V, bool)
	Delete(key K)
	Swap(key K, value V) (V, bool)
	CompareAndSwap(key K, old, value V) bool
	CompareAndDelete(key K, old V) bool
	Range(f func(K, V) bool)
	Clear()
}

// eitherMap is the methods that Map and HashedMap share.
type eitherMap[K, V any] interface {
	syncMap[K, V]
	chm.AnyMap[K, V]
	Random() (K, V, bool)
	Pop() (K, V, bool)
	Len() int
	All() iter.Seq2[K, V]
	Keys() iter.Seq[K]
	Values() iter.Seq[V]
	Stats() chm.Stats
	Compute(key K, f func(V, bool) (V, chm.Op)) (V, bool)
	ComputeAll(f func(K, V) (V, chm.Op, bool))
	Merge(key K, value V, f func(old, value V) V) V
	LoadOrCompute(key K, f func() V) (V, bool)
	LoadOrComputeContext(ctx context.Context, key K, f func(context.Context) (V, error)) (V, bool, error)
	LoadMany(keys []K, values []V, found []bool) int
	Insert(seq iter.Seq2[K, V])
	DeleteFunc(del func(K, V) bool) int
	UpdateAll(f func(K, V) V)
}

type intMap = eitherMap[int, int]

// cloneOf calls Clone, whose result has a different type for each kind of map.
func cloneOf[K, V any](m eitherMap[K, V]) eitherMap[K, V] {
	return reflect.ValueOf(m).MethodByName("Clone").Call(nil)[0].Interface().(eitherMap[K, V])
}

// requireSound checks the invariants of a map at rest.
func requireSound[K, V any](t require.TestingT, m eitherMap[K, V]) {
	require.NoError(t, chm.CheckInvariants(m))
}

// requireContents checks that a map at rest holds want and nothing else.
func requireContents[K, V comparable](t require.TestingT, want map[K]V, m eitherMap[K, V]) {
	requireSound(t, m)
	require.Equal(t, len(want), m.Len(), "Len")
	visited := make(map[K]bool, len(want))
	for key, value := range m.All() {
		wanted, ok := want[key]
		loaded, found := m.Load(key)
		if !ok || !found || visited[key] || value != wanted || loaded != wanted {
			require.Failf(t, "wrong entry", "key %v: want (%v, %t), Load gives (%v, %t), All gives %v, repeated: %t",
				key, wanted, ok, loaded, found, value, visited[key])
		}
		visited[key] = true
	}
	require.Equal(t, len(want), len(visited), "entries visited")
}

// A hashing is a way to hash keys, good or bad.
type hashing struct {
	name    string
	builtIn bool
	mask    uint64 // the bits kept of a good hash
	ordered bool   // whether the hasher has a Compare
}

var (
	builtInHash   = hashing{name: "built-in", builtIn: true}
	truncatedHash = hashing{name: "truncated", mask: 7}
	constantHash  = hashing{name: "constant"}
	orderedHash   = hashing{name: "constant-ordered", ordered: true}
	hashings      = []hashing{builtInHash, {name: "good", mask: math.MaxUint64}, truncatedHash, constantHash, orderedHash}

	testSeed = maphash.MakeSeed()
)

func (h hashing) GoString() string { return h.name }

func makeMap[K comparable, V any](h hashing, options ...chm.Option) eitherMap[K, V] {
	if h.builtIn {
		return chm.New[K, V](options...)
	}
	// Under purego, maphash.Comparable panics on a nil interface and hashes blank fields.
	keys := keyhash.For(reflect.TypeFor[K]())
	good := func(key K) uint64 { return keys.Hash(escape.Hide(unsafe.Pointer(&key)), 1) }
	hasher := chm.Hasher[K]{Hash: func(key K, _ uint64) uint64 { return good(key) & h.mask }}
	if h.ordered {
		hasher.Compare = func(a, b K) int { return cmp.Compare(good(a), good(b)) }
	}
	return chm.NewHashed[K, V](hasher, options...)
}

// forEachHashing runs test on an empty map under each hashing.
func forEachHashing[K comparable, V any](t *testing.T, test func(t *testing.T, m eitherMap[K, V])) {
	for _, h := range hashings {
		t.Run(h.name, func(t *testing.T) { test(t, makeMap[K, V](h)) })
	}
}

// forEachBinShape runs test on maps of the keys 0 to n-1, for each n that puts
// one bin in a different shape: nil, part of a node, a full node, a chain, a
// full chain and a tree.
func forEachBinShape(t *testing.T, test func(t *testing.T, m intMap, n int)) {
	for _, n := range []int{0, 1, limits.HeadSlots, limits.HeadSlots + 1, limits.MaxChain, limits.MaxChain + 8} {
		for _, h := range []hashing{builtInHash, constantHash} {
			t.Run(fmt.Sprint(h.name, "/", n), func(t *testing.T) {
				m := makeMap[int, int](h)
				m.Insert(identities(0, n))
				test(t, m, n)
			})
		}
	}
}

// identities yields each key in [from, to) as its own value.
func identities(from, to int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for key := from; key < to && yield(key, key); key++ {
		}
	}
}

func deleteKeys[V any](m eitherMap[int, V], from, to int) {
	for key := from; key < to; key++ {
		m.Delete(key)
	}
}

// busyKey has a bin to itself in a map from withBusyKey, so that a callback can
// hold that bin while the other keys are written.
const busyKey = -1

// withBusyKey returns a map that holds only busyKey. onHash, unless it is nil, is
// called for each key that is hashed.
func withBusyKey(onHash func(key int)) intMap {
	const fewestBins = 16
	m := chm.NewHashed[int, int](chm.Hasher[int]{Hash: func(key int, seed uint64) uint64 {
		if onHash != nil {
			onHash(key)
		}
		for try := 0; ; try++ {
			if hash := maphash.Comparable(testSeed, [2]int{key, try}); (keyhash.Spread(hash, seed)%fewestBins == 0) == (key == busyKey) {
				return hash
			}
		}
	}}, chm.WithCapacity(fewestBins*limits.HeadSlots))
	m.Store(busyKey, busyKey)
	return m
}

// binHolders call pause while they hold the bin of busyKey, the only key.
var binHolders = map[string]func(m intMap, pause func()){
	"Compute": func(m intMap, pause func()) {
		m.Compute(busyKey, func(int, bool) (int, chm.Op) { pause(); return 0, chm.Keep })
	},
	"ComputeAll": func(m intMap, pause func()) {
		m.ComputeAll(func(int, int) (int, chm.Op, bool) { pause(); return 0, chm.Keep, true })
	},
}

// manyStrides is a number of entries whose table takes many writes to move.
const manyStrides = 5200

// untilResizing calls write with 0, 1, 2 and so on until m is left in the
// middle of a resize, and returns the number of calls.
func untilResizing[K comparable, V any](t *testing.T, m eitherMap[K, V], write func(i int)) int {
	for i := range 1 << 16 {
		if write(i); chm.Resizing(m) {
			return i + 1
		}
	}
	require.FailNow(t, "no resize was ever left unfinished")
	return 0
}

// expectPaths fails the test unless each of these rare paths runs before it
// ends. Only builds that count paths can tell.
func expectPaths(t *testing.T, names ...string) {
	before := testmode.PathCounts()
	if before == nil {
		return
	}
	t.Cleanup(func() {
		after := testmode.PathCounts()
		for _, name := range names {
			assert.Greater(t, after[name], before[name], "the path %q never ran", name)
		}
	})
}

// needFullStrides skips a test that counts on deletes to finish a shrink.
func needFullStrides(t *testing.T) {
	if testmode.Tiny {
		t.Skip("with strides of one bin, the keys run out before the bins do")
	}
}

// scaled shrinks a count in the builds that run many times slower.
func scaled(n int) int {
	if testmode.Race || testmode.Checks || testmode.Tiny || testing.Short() {
		return n / 10
	}
	return n
}

func panicOf(f func()) (panicked any) {
	defer func() { panicked = recover() }()
	f()
	return nil
}

// A task is a goroutine that a test waits for.
type task struct {
	done     chan struct{}
	panicked any
}

func spawn(f func()) *task {
	k := &task{done: make(chan struct{})}
	go func() {
		defer close(k.done)
		k.panicked = panicOf(f)
	}()
	return k
}

// outcome waits for the task, and returns what it panicked with.
func (k *task) outcome(t *testing.T) any {
	t.Helper()
	select {
	case <-k.done:
	case <-time.After(2 * time.Minute):
		stacks := make([]byte, 1<<18)
		t.Fatalf("a goroutine hangs:\n%s", stacks[:runtime.Stack(stacks, true)])
	}
	return k.panicked
}

func (k *task) join(t *testing.T) {
	t.Helper()
	require.Nil(t, k.outcome(t))
}

// requireBlocked can miss a fault on a loaded machine, but never invents one.
func (k *task) requireBlocked(t *testing.T) {
	t.Helper()
	select {
	case <-k.done:
		t.Fatal("the call returned, but should wait")
	case <-time.After(2 * time.Millisecond):
	}
}

// together runs f(0) to f(n-1) at once, and waits for them.
func together(t *testing.T, n int, f func(id int)) {
	t.Helper()
	start := make(chan struct{})
	tasks := make([]*task, n)
	for id := range tasks {
		tasks[id] = spawn(func() { <-start; f(id) })
	}
	close(start)
	for _, k := range tasks {
		k.join(t)
	}
}

// stall runs f until it calls pause. resume lets it go on, and waits for it.
func stall(t *testing.T, f func(pause func())) (resume func()) {
	t.Helper()
	paused, resumed := make(chan struct{}), make(chan struct{})
	k := spawn(func() { f(sync.OnceFunc(func() { close(paused); <-resumed })) })
	select {
	case <-paused:
	case <-k.done:
		t.Fatal("the call ended before its pause:", k.panicked)
	}
	return func() { close(resumed); k.join(t) }
}

// meanwhile calls step with 0, 1, 2 and so on until stop is called.
func meanwhile(t *testing.T, step func(i int)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	k := spawn(func() {
		for i := 0; ctx.Err() == nil; i++ {
			if step(i); i%256 == 0 {
				runtime.Gosched()
			}
		}
	})
	return func() { cancel(); k.join(t) }
}

// An abruptExit leaves a callback without returning.
type abruptExit struct {
	name  string
	leave func()
	value any // what the caller recovers
}

var abruptExits = []abruptExit{
	{"panic", func() { panic("from the callback") }, "from the callback"},
	{"Goexit", runtime.Goexit, nil},
}

// requireEnds checks that call, which reaches e.leave, ends as e does.
func (e abruptExit) requireEnds(t *testing.T, call func()) {
	t.Helper()
	returned := false
	require.Equal(t, e.value, spawn(func() { call(); returned = true }).outcome(t), e.name)
	require.False(t, returned, "the call returned after a %s", e.name)
}

func requirePanicMatches(t *testing.T, pattern string, call func()) {
	t.Helper()
	require.Regexp(t, pattern, fmt.Sprint(spawn(call).outcome(t)))
}

type result[V any] struct {
	Value V
	OK    bool
}

func both[V any](value V, ok bool) result[V] { return result[V]{value, ok} }

// setters are the methods that can add a key. Each leaves value stored, if the
// key was absent.
var setters = map[string]func(m intMap, key, value int){
	"Store":       func(m intMap, key, value int) { m.Store(key, value) },
	"Swap":        func(m intMap, key, value int) { m.Swap(key, value) },
	"LoadOrStore": func(m intMap, key, value int) { m.LoadOrStore(key, value) },
	"Compute": func(m intMap, key, value int) {
		m.Compute(key, func(int, bool) (int, chm.Op) { return value, chm.Update })
	},
	"Merge":         func(m intMap, key, value int) { m.Merge(key, value, func(_, value int) int { return value }) },
	"Insert":        func(m intMap, key, value int) { m.Insert(func(yield func(int, int) bool) { yield(key, value) }) },
	"LoadOrCompute": func(m intMap, key, value int) { m.LoadOrCompute(key, func() int { return value }) },
	"LoadOrComputeContext": func(m intMap, key, value int) {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		_, _, _ = m.LoadOrComputeContext(ctx, key, func(context.Context) (int, error) { return value, nil })
	},
}

// removers are the methods that can remove one key, which holds value.
var removers = map[string]func(m intMap, key, value int){
	"Delete":           func(m intMap, key, _ int) { m.Delete(key) },
	"LoadAndDelete":    func(m intMap, key, _ int) { m.LoadAndDelete(key) },
	"CompareAndDelete": func(m intMap, key, value int) { m.CompareAndDelete(key, value) },
	"Compute": func(m intMap, key, _ int) {
		m.Compute(key, func(int, bool) (int, chm.Op) { return 0, chm.Remove })
	},
}
