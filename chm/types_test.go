//go:build !chm_sched

package chm_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

type (
	userID    int64
	halves    struct{ a, b int32 }
	wideValue [32]uint64
	route     struct {
		host string
		port uint16
	}
	// The arrays keep these two out of registers, so copies carry the junk along.
	paddedKey struct {
		a [3]uint8
		b uint32
	}
	blankKey struct {
		a [2]uint32
		_ uint64
	}
)

var (
	negativeZero = math.Copysign(0, -1)
	pointees     [maxKeySpace]int
)

// junk returns a T, which must hold no pointer, with every byte random.
func junk[T any]() (value T) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value))
	for i := range bytes {
		bytes[i] = byte(rand.Uint32())
	}
	return value
}

func asNumber[N chm.Number](i int) N { return N(i) }
func asEmpty(int) struct{}           { return struct{}{} }
func asBool(i int) bool              { return i%2 == 1 }
func asHalves(i int) halves          { return halves{int32(i), int32(-i)} }
func asWide(i int) wideValue         { return wideValue{0: uint64(i), 31: uint64(i)} }
func asType(i int) reflect.Type      { return reflect.ArrayOf(i, reflect.TypeFor[byte]()) }
func asRoute(i int) route            { return route{asString(i / 2), uint16(i % 2)} }

// asString returns fresh memory, of every length up to 50 and then up to 1,000.
func asString(i int) string {
	if i <= 50 {
		return strings.Repeat("x", i)
	}
	return strings.Repeat("x", i*2) + strconv.Itoa(i)
}

func asPointer(i int) *int {
	if i == 0 {
		return nil
	}
	return &pointees[i]
}

func asFloat(i int) float64 {
	if special := []float64{0, negativeZero, math.NaN(), math.Inf(1)}; i < len(special) {
		return special[i]
	}
	return float64(i) / 3
}

func asAnyValue(i int) any { return []any{nil, 1000, asString(5), asPointer(3)}[i] }

func asAnyKey(i int) any {
	n := i / 10
	return []any{nil, n, userID(n), asString(n), asPointer(n), asFloat(n), asType(n), asRoute(n), (*string)(nil), [1]any{n}}[i%10]
}

// shape checks one pair of types.
func shape[K, V comparable](t *testing.T, key func(int) K, value func(int) V) {
	name := reflect.TypeFor[K]().String() + " to " + reflect.TypeFor[V]().String()
	t.Run(strings.ReplaceAll(name, "chm_test.", ""), func(t *testing.T) { checkAgainstBuiltIn(t, key, value) })
}

func TestEveryKeyClassMatchesABuiltInMap(t *testing.T) {
	expectPaths(t, "chm: write: key unequal to itself", "chm: write: overwrote through the spare slot", "chm: write: added an overflow node",
		"chm: write: dropped an overflow node", "chm: tree: treeified", "chm: tree: untreeified",
		"chm: tree: split", "chm: resize: grew", "chm: resize: shrank",
		"chm: resize: compacted an overflow")
	shape(t, asEmpty, asEmpty)
	shape(t, asBool, asBool)
	shape(t, asNumber[int8], asNumber[int8])
	shape(t, asNumber[uint16], asHalves)
	shape(t, func(i int) int32 { return int32(-i) }, asNumber[int32])
	shape(t, func(i int) userID { return userID(i) << 55 }, asString)
	shape(t, asString, asPointer)
	shape(t, asPointer, asAnyValue)
	shape(t, asFloat, asNumber[int])
	shape(t, func(i int) complex64 { return complex(float32(asFloat(i/2)), float32(asFloat(i%2))) }, asWide)
	shape(t, asAnyKey, asAnyValue)
	shape(t, asType, asPointer)
	shape(t, func(i int) [3]byte { return [3]byte{2: byte(i)} }, asEmpty)
	shape(t, func(i int) [16]byte { return [16]byte{15: byte(i)} }, asHalves)
	shape(t, func(i int) [300]byte { return [300]byte{299: byte(i)} }, asBool)
	shape(t, asRoute, asPointer)
	shape(t, func(i int) paddedKey {
		key := junk[paddedKey]()
		key.a, key.b = [3]uint8{}, uint32(i)
		return key
	}, asNumber[int])
	shape(t, func(i int) blankKey {
		key := junk[blankKey]()
		key.a = [2]uint32{1: uint32(i)}
		return key
	}, asNumber[int])
}

func TestEveryValueSizeMatchesABuiltInMap(t *testing.T) {
	shape(t, asNumber[int], asEmpty)
	shape(t, asNumber[int], asNumber[int])
	shape(t, asString, asHalves)
	shape(t, asNumber[int], asString)
	shape(t, asString, asAnyValue)
	shape(t, asString, asWide)
}

func TestOverwriteReplacesAKeyThatIsEqualButDistinct(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m eitherMap[float64, int]) {
		for _, others := range []int{0, 100} {
			for i := range others {
				m.Store(float64(i+1), 0)
			}
			for _, zero := range []float64{0, negativeZero, 0} {
				m.Store(zero, 1)
				require.Equal(t, math.Signbit(zero), math.Signbit(slices.Min(slices.Collect(m.Keys()))))
			}
		}
	})
}

func TestNaNKeysPileUpUntilClear(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m eitherMap[float64, int]) {
		const n = 2000
		for i := range n {
			m.Store(math.NaN(), i)
			m.Store(float64(i), -1)
		}
		for i := range n {
			m.Delete(math.NaN())
			m.Delete(float64(i))
		}
		assert.Equal(t, result[int]{}, both(m.Load(math.NaN())))
		assert.Equal(t, n, m.Len())
		for i, value := range slices.Sorted(m.Values()) {
			require.Equal(t, i, value)
		}
		m.Clear()
		requireContents(t, nil, m)
	})
}

// A look-up key may live on a stack, which moves when it grows.
func TestPointerToALocalIsFoundAfterTheStackMoves(t *testing.T) {
	var m chm.Map[*int, int]
	var descend func(depth int)
	descend = func(depth int) {
		var stored, absent int
		m.Store(&stored, depth)
		if depth > 0 {
			descend(depth - 1)
		}
		require.Equal(t, both(depth, true), both(m.Load(&stored)))
		require.Equal(t, result[int]{}, both(m.Load(&absent)))
	}
	descend(2000)
}
