package keyhash

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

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

func TestEachTypeGetsItsClass(t *testing.T) {
	for typ, want := range map[reflect.Type]method{
		reflect.TypeFor[id]():                   {class: classWord},
		reflect.TypeFor[*int]():                 {class: classWord},
		reflect.TypeFor[struct{ p *int }]():     {class: classWord},
		reflect.TypeFor[string]():               {class: classString},
		reflect.TypeFor[[16]byte]():             {class: classPair},
		reflect.TypeFor[[20]byte]():             {class: classMemory},
		reflect.TypeFor[padded]():               {class: classFields},
		reflect.TypeFor[blank]():                {class: classFields},
		reflect.TypeFor[tenant]():               {class: classFields},
		reflect.TypeFor[[20]string]():           {class: classOther},
		reflect.TypeFor[float64]():              {class: classOther, Inexact: true},
		reflect.TypeFor[struct{ value any }]():  {class: classOther, Inexact: true},
		reflect.TypeFor[reflect.Type]():         {class: classInterface, Inexact: true},
		reflect.TypeFor[struct{ _ float64 }]():  {class: classFields},
		reflect.TypeFor[[2]struct{ a uint8 }](): {class: classMemory},
	} {
		assert.Equal(t, want, analyse(typ).method, "%v", typ)
	}
}

func sameHash[K comparable](t *testing.T, a, b K) {
	t.Helper()
	h := For[K]()
	assert.True(t, a == b)
	assert.Equal(t, Of(&h, a), Of(&h, b), "%T", a)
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
	h := For[string]()
	rapid.Check(t, func(t *rapid.T) {
		b := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "bytes")
		before := Of(&h, string(b))
		assert.NotEqual(t, before, Of(&h, string(b)+string(b[len(b)-1:])))
		for i := range b {
			b[i]++
			assert.NotEqual(t, before, Of(&h, string(b)), "byte %d", i)
			b[i]--
		}
	})
}

// spreads checks the bits that choose the bin and those that make the tag.
func spreads[K comparable](t *testing.T, name string, key func(i uint64) K) {
	t.Helper()
	const keys, cells = 1 << 14, 256
	h := For[K]()
	var bins, tags [cells]int
	for i := range uint64(keys) {
		hash := Of(&h, key(i))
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
	h := For[any]()
	hashes := map[uint64]bool{}
	keys := []any{nil, first{}, second{}, (*first)(nil), (*second)(nil), 0, id(0), int8(0)}
	for _, key := range keys {
		hashes[Of(&h, key)] = true
	}
	assert.Len(t, hashes, len(keys))
}

func TestEachHasherHasItsOwnSeed(t *testing.T) {
	a, b := For[any](), For[any]()
	for _, key := range []any{1, "short", strings.Repeat("long", 100), 1.5, &a} {
		assert.NotEqual(t, Of(&a, key), Of(&b, key), "%T", key)
	}
}
