package mapbench

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A shape is a key type and a value type, with a supply of each.
type shape[K, V comparable] struct {
	name string
	// key returns the i-th of the distinct keys, in new memory on every call.
	key func(i int) K
	// value never returns the zero value, which the checks take for a fault.
	value func(i int) V
	// supply is the number of distinct keys, or 0 if there is no shortage.
	supply int
}

// anyShape is a shape without its type parameters.
type anyShape interface {
	shapeName() string
	// maxSize leaves as many keys outside a map as in it.
	maxSize() int
	gridTurn(cells []measure.Cell, o measure.Options) measure.Turn
	bytesOverDoubling(contender string, from int) (measure.Reading, error)
	bytesAt(contender string, size int) (measure.Reading, error)
	storeLatency(contender string, size int) (measure.Reading, error)
	fillCost(contender string, size int) (measure.Reading, error)
	collectionTime(contender string, size int) (measure.Reading, error)
}

func (s shape[K, V]) shapeName() string { return s.name }

func (s shape[K, V]) maxSize() int {
	if s.supply == 0 {
		return math.MaxInt
	}
	return s.supply / 2
}

type (
	record struct {
		id   int
		name string
	}
	userID  int64
	uuid    [16]byte
	session struct {
		owner   *record
		expires int64
		flags   uint32
	}
	objectKey struct {
		namespace string
		id        int64
	}
	gridPoint struct {
		layer uint8
		x, y  int32
	}
)

var (
	stringPtr = shape[string, *record]{name: "string-ptr", key: resourceName, value: newRecord}
	structPtr = shape[objectKey, *record]{name: "struct-ptr", key: newObjectKey, value: newRecord}
	intInt    = shape[int, int]{name: "int-int", key: func(i int) int { return i }, value: func(i int) int { return i + 1 }}

	tunedShapes = []anyShape{
		stringPtr,
		// The runtime never frees a type, and no program has millions of them.
		shape[reflect.Type, *record]{name: "type-ptr", key: arrayType, value: newRecord, supply: 1 << 13},
		shape[any, any]{name: "any-any", key: stringOrInt, value: func(i int) any { return newRecord(i) }},
		shape[userID, string]{name: "id-string", key: newUserID, value: resourceName},
		shape[uuid, session]{name: "uuid-struct", key: newUUID, value: newSession},
		structPtr,
		intInt,
	}

	largeValues = shape[int, [32]int64]{name: "int-256B", key: intInt.key, value: func(i int) [32]int64 { return [32]int64{int64(i) + 1} }}

	heldOutShapes = []anyShape{
		shape[string, int]{name: "url-int", key: longURL, value: intInt.value},
		shape[string, string]{name: "code-string", key: shortCode, value: resourceName},
		shape[netip.AddrPort, *record]{name: "addr-ptr", key: newAddrPort, value: newRecord},
		shape[[32]byte, session]{name: "digest-struct", key: newDigest, value: newSession},
		shape[gridPoint, float64]{name: "point-float", key: newGridPoint, value: func(i int) float64 { return float64(i) + 0.5 }},
		shape[uint32, bool]{name: "uint32-bool", key: func(i int) uint32 { return uint32(i) * 40503 }, value: func(int) bool { return true }},
	}

	allShapes = slices.Concat(tunedShapes, []anyShape{largeValues}, heldOutShapes)
)

func shapeNames(shapes []anyShape) (names []string) {
	for _, s := range shapes {
		names = append(names, s.shapeName())
	}
	return names
}

// chosenShapes returns the shapes that the options name, or else the defaults.
func chosenShapes(o measure.Options, defaults ...anyShape) []anyShape {
	switch {
	case len(o.Shapes) > 0:
		return slices.DeleteFunc(slices.Clone(allShapes), func(s anyShape) bool { return !slices.Contains(o.Shapes, s.shapeName()) })
	case o.HeldOut:
		return heldOutShapes
	}
	return defaults
}

// scramble is a bijection that makes consecutive numbers look unrelated.
func scramble(i int) uint64 {
	x := (uint64(i) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

var words = [...]string{
	"db", "api", "user", "cart", "order", "image", "tenant", "search",
	"session", "invoice", "checkout", "customer", "inventory", "deployment", "subscription", "notifications",
}

func word(bits uint64) string { return words[bits%uint64(len(words))] }

// resourceName is one to three words and a number: 4 to about 50 bytes, 21 on average.
func resourceName(i int) string {
	bits := scramble(i)
	name := make([]byte, 0, 64)
	for range 1 + bits>>32%3 {
		name = append(append(name, word(bits)...), '/')
		bits >>= 4
	}
	return string(strconv.AppendInt(name, int64(i), 10))
}

// longURL is about 45 to 330 bytes long.
func longURL(i int) string {
	return "https://shop.example.com/v2/" + resourceName(i) + "?" + strings.Repeat("filter=on&", 1+int(scramble(i)>>40%25))
}

// shortCode is 3 to 6 bytes long.
func shortCode(i int) string { return strconv.FormatInt(int64(i)+36*36, 36) }

func stringOrInt(i int) any {
	if i%2 == 0 {
		return resourceName(i)
	}
	return 1000 + i // the runtime shares the boxes of smaller integers
}

func newRecord(i int) *record      { return &record{i, word(uint64(i))} }
func newSession(i int) session     { return session{newRecord(i), int64(i), 1} }
func arrayType(i int) reflect.Type { return reflect.ArrayOf(i, reflect.TypeFor[byte]()) }
func newDigest(i int) [32]byte     { return sha256.Sum256([]byte(shortCode(i))) }

// newUserID is a clock in the high bits, and a machine and sequence in the low ones.
func newUserID(i int) userID { return userID(uint64(i+1e9)<<22 | scramble(i)%(1<<14)) }

func newUUID(i int) (id uuid) {
	binary.BigEndian.PutUint64(id[:8], scramble(i))
	binary.BigEndian.PutUint64(id[8:], scramble(^i))
	return id
}

func newObjectKey(i int) objectKey { return objectKey{strings.Clone(word(scramble(i))), int64(i)} }

func newGridPoint(i int) gridPoint {
	return gridPoint{uint8(i % 3), int32(i / 3 % 1000), int32(i / 3000)}
}

func newAddrPort(i int) netip.AddrPort {
	host := netip.AddrFrom4([4]byte{10, byte(i >> 22), byte(i >> 14), byte(i >> 6)})
	return netip.AddrPortFrom(host, uint16(32768+i%64))
}
