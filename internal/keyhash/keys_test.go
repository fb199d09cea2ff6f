package keyhash

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

type (
	id     uint16
	padded struct {
		a uint8
		b uint32
	}
	blank struct {
		a, _, c uint32
	}
	tenant struct {
		name string
		id   int
	}
)

// hasher is a seeded way to hash keys of type K.
type hasher[K comparable] struct {
	*Keys
	seed uint64
}

func newHasher[K comparable]() hasher[K] { return hasher[K]{For(reflect.TypeFor[K]()), rand.Uint64()} }

func (h hasher[K]) of(key K) uint64 { return h.Hash(unsafe.Pointer(&key), h.seed) }

func (h hasher[K]) tie(key K) uint64 { return h.Tie(unsafe.Pointer(&key)) }

func (h hasher[K]) equal(a, b K) bool { return h.Equal(unsafe.Pointer(&a), unsafe.Pointer(&b)) }

func TestEachTypeGetsItsClass(t *testing.T) {
	type method struct {
		class   Class
		inexact bool
	}
	for typ, want := range map[reflect.Type]method{
		reflect.TypeFor[id]():                   {class: ClassWord},
		reflect.TypeFor[*int]():                 {class: ClassWord},
		reflect.TypeFor[struct{ p *int }]():     {class: ClassWord},
		reflect.TypeFor[string]():               {class: ClassString},
		reflect.TypeFor[[1]string]():            {class: ClassString},
		reflect.TypeFor[[16]byte]():             {class: ClassPair},
		reflect.TypeFor[struct{ a, b int64 }](): {class: ClassPair},
		reflect.TypeFor[[20]byte]():             {class: ClassMemory},
		reflect.TypeFor[padded]():               {},
		reflect.TypeFor[blank]():                {},
		reflect.TypeFor[tenant]():               {},
		reflect.TypeFor[[20]string]():           {},
		reflect.TypeFor[float64]():              {inexact: true},
		reflect.TypeFor[[3]complex64]():         {inexact: true},
		reflect.TypeFor[struct{ value any }]():  {inexact: true},
		reflect.TypeFor[reflect.Type]():         {class: ClassInterface, inexact: true},
		reflect.TypeFor[struct{ _ float64 }]():  {},
		reflect.TypeFor[[2]struct{ a uint8 }](): {class: ClassMemory},
	} {
		assert.Equal(t, want, method{For(typ).Class, For(typ).Inexact}, "%v", typ)
	}
}

// everything has a part of each kind.
type everything struct {
	a uint8
	b uint16
	c uint32
	d uint64
	e [3]byte
	f string
	g float32
	h complex128
	i any
	j error
	k [2]padded
}

func TestEqualAndBothHashesFollowTheOperator(t *testing.T) {
	zero := math.Copysign(0, -1)
	keys := []everything{
		{}, {a: 1}, {b: 1}, {c: 1}, {d: 1}, {e: [3]byte{2: 1}}, {f: "f"}, {g: 1}, {g: float32(zero)}, {h: 1}, {h: 1i},
		{h: complex(zero, zero)}, {i: 0}, {i: ""}, {i: [1]any{}}, {i: [1]any{0}}, {i: struct{ p *int }{}}, {i: struct{ p *int }{new(int)}},
		{j: io.EOF}, {j: io.ErrNoProgress}, {k: [2]padded{1: {b: 1}}}, {k: [2]padded{{b: 1}}},
	}
	h := newHasher[everything]()
	for _, a := range keys {
		for _, b := range keys {
			assert.Equal(t, []bool{a == b, a == b, a == b}, []bool{h.equal(a, b), h.of(a) == h.of(b), h.tie(a) == h.tie(b)}, "%v and %v", a, b)
		}
	}
	nan := everything{g: float32(math.NaN())}
	assert.False(t, h.equal(nan, nan))
}

func TestValueThatIsNotComparablePanicsAsInABuiltInMap(t *testing.T) {
	for _, key := range []everything{{i: []int{}}, {i: [1]any{func() {}}}, {i: struct{ _ []int }{}}} {
		assert.PanicsWithError(t, fmt.Sprint(panicOf(func() { _ = map[any]bool{0: true}[key.i] })), func() { newHasher[everything]().of(key) })
	}
}

func panicOf(f func()) (panicked any) {
	defer func() { panicked = recover() }()
	f()
	return nil
}

func TestXXH3DoesItsShare(t *testing.T) {
	const seed = 7
	text := strings.Repeat("0123456789", 30)
	first := xxh3.HashStringSeed(text[:maxXXH3], seed)
	assert.Equal(t, first, Bytes(text[:maxXXH3], seed))
	assert.Equal(t, xxh3.HashStringSeed(text[maxXXH3:], first), Bytes(text, seed), "a long input goes in pieces")

	memory := [100]byte([]byte(text))
	assert.Equal(t, Bytes(text[:100], seed), (&part{kind: partMemory, size: 100}).digest(unsafe.Pointer(&memory), seed, false), "long plain memory")
	short := text[:5]
	assert.Equal(t, Bytes(short, seed), (&part{kind: partString}).digest(unsafe.Pointer(&short), seed, true), "the second hash")

	defer func(had bool) { hasAES = had }(hasAES)
	hasAES = false
	assert.Equal(t, Bytes(text, seed), String(text, seed), "long strings without AES")
}

func sameHash[K comparable](t *testing.T, a, b K) {
	t.Helper()
	h := newHasher[K]()
	assert.True(t, a == b && h.equal(a, b))
	assert.Equal(t, h.tie(a), h.tie(b), "%T", a)
	assert.Equal(t, h.of(a), h.of(b), "%T", a)
}

// dirty sets the bytes of key from one offset to another.
func dirty[K any](key K, from, to int) K {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&key)), to)[from:], "\xff\xff\xff\xff")
	return key
}

func TestEqualKeysHashAlike(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	sameHash(t, padded{1, 2}, dirty(padded{1, 2}, 1, 4))
	sameHash(t, blank{a: 1, c: 2}, dirty(blank{a: 1, c: 2}, 4, 8))
	sameHash(t, 0, negativeZero)
	sameHash[any](t, 0.0, negativeZero)
	sameHash[any](t, nil, nil)
	sameHash(t, struct{}{}, struct{}{})
	for length := range 300 {
		// Different bytes surround the two, in case a hash reads too far.
		s := strings.Repeat("k", length)
		a, b := ("<" + s + "<")[1:1+length], (">>" + s + ">")[2:2+length]
		sameHash(t, a, b)
		sameHash[any](t, a, b)
		sameHash(t, tenant{a, 1}, tenant{b, 1})
	}
}

func TestEveryByteOfAStringCounts(t *testing.T) {
	h := newHasher[string]()
	rapid.Check(t, func(t *rapid.T) {
		b := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "bytes")
		before := h.of(string(b))
		assert.NotEqual(t, before, h.of(string(b)+string(b[len(b)-1:])))
		for i := range b {
			b[i]++
			assert.NotEqual(t, before, h.of(string(b)), "byte %d", i)
			b[i]--
		}
	})
}

// spreads checks the bits that choose the bin and those that make the tag.
func spreads[K comparable](t *testing.T, name string, key func(i uint64) K) {
	t.Helper()
	const keys, cells = 1 << 14, 256
	h := newHasher[K]()
	var bins, tags [cells]int
	for i := range uint64(keys) {
		hash := h.of(key(i))
		bins[hash%cells]++
		tags[hash>>56]++
	}
	// The mean is 64 and the deviation 8.
	assert.Less(t, slices.Max(bins[:]), 130, name)
	assert.Less(t, slices.Max(tags[:]), 130, name)
}

func TestRegularKeysSpreadLikeRandomOnes(t *testing.T) {
	for shift := range 51 {
		name := fmt.Sprint("shift ", shift)
		spreads(t, name, func(i uint64) uint64 { return i << shift })
		spreads(t, name, func(i uint64) any { return i << shift })
		spreads(t, name, func(i uint64) [2]uint64 { return [2]uint64{i << shift, 0} })
		spreads(t, name, func(i uint64) [2]uint64 { return [2]uint64{0, i << shift} })
		spreads(t, name, func(i uint64) [2]uint64 { return [2]uint64{i << shift, i << shift} })
		spreads(t, name, func(i uint64) [3]uint64 { return [3]uint64{0, i << shift, 0} })
	}
	for _, width := range []int{1, 6, 8, 12, 16, 24, 33, 100, 250} {
		name := fmt.Sprint("width ", width)
		spreads(t, name, func(i uint64) string { return fmt.Sprintf("%0*d", width, i) })
		spreads(t, name, func(i uint64) string { return fmt.Sprintf("%-*d", width, i) })
		spreads(t, name, func(i uint64) tenant { return tenant{fmt.Sprintf("%0*d", width, i%128), int(i / 128)} })
	}
	cells := make([]int64, 1<<14)
	spreads(t, "pointers", func(i uint64) any { return &cells[i] })
}

func TestInterfaceKeysThatDifferOnlyInTypeHashApart(t *testing.T) {
	type (
		first  struct{}
		second struct{}
	)
	h := newHasher[any]()
	hashes := map[uint64]bool{}
	keys := []any{nil, first{}, second{}, (*first)(nil), (*second)(nil), [1]any{first{}}, [1]any{second{}}, 0, id(0), int8(0)}
	for _, key := range keys {
		hashes[h.of(key)] = true
	}
	assert.Len(t, hashes, len(keys))
}

func TestTheSeedChangesEveryHash(t *testing.T) {
	a, b := newHasher[any](), newHasher[any]()
	for _, key := range []any{1, "short", strings.Repeat("long", 100), 1.5, &a} {
		assert.NotEqual(t, a.of(key), b.of(key), "%T", key)
	}
}
