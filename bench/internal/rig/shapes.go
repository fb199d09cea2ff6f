package rig

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/concurrent/concurrent/bench/internal/input"
)

// A Shape is a key type and a value type, with a supply of each.
type Shape struct {
	Name       string
	Key, Value reflect.Type
	// MaxSize leaves as many keys outside a map as in it.
	MaxSize int
	prepare func(subject any, r Request) turn
}

// A supply makes a shape's keys and values.
type supply[K, V any] struct {
	// key returns the i-th of the distinct keys, in new memory on every call.
	key func(i int) K
	// value returns distinct values, and never the zero value, which the checks take for a fault.
	value    func(i int) V
	keyCount int
}

func newShape[K, V any](name string, keyCount int, key func(int) K, value func(int) V) Shape {
	s := supply[K, V]{key, value, keyCount}
	return Shape{name, reflect.TypeFor[K](), reflect.TypeFor[V](), keyCount / 2, func(subject any, r Request) turn {
		return newFixture(s, subject.(input.Subject[K, V]), r).prepare()
	}}
}

const endless = math.MaxInt

var (
	// Tuned are the shapes of the headline figure.
	Tuned = []Shape{
		newShape("string-ptr", endless, resourceName, newRecord),
		// The runtime never frees a type, and no program has millions of them.
		newShape("type-ptr", 1<<13, arrayType, newRecord),
		newShape("any-any", endless, stringOrInt, func(i int) any { return newRecord(i) }),
		newShape("id-string", endless, newUserID, resourceName),
		newShape("uuid-struct", endless, newUUID, newSession),
		newShape("struct-ptr", endless, newObjectKey, newRecord),
		newShape("int-int", endless, identity, successor),
	}

	// HeldOut are kept for checking a map that was tuned on the others.
	HeldOut = []Shape{
		newShape("url-int", endless, longURL, successor),
		newShape("code-string", endless, shortCode, resourceName),
		newShape("addr-struct", endless, newAddrPort, newSession),
		newShape("digest-ptr", endless, newDigest, newRecord),
		newShape("point-float", endless, newGridPoint, func(i int) float64 { return float64(i) + 0.5 }),
		newShape("uint32-uint16", endless, func(i int) uint32 { return uint32(i) * 40503 }, func(i int) uint16 { return uint16(i%math.MaxUint16 + 1) }),
	}

	// Wide has values of 256 bytes.
	Wide = newShape("int-256B", endless, identity, func(i int) [32]int64 { return [32]int64{int64(i) + 1} })
	// Bytes has keys that are not comparable, so that few maps can take it.
	Bytes = newShape("bytes-ptr", endless, func(i int) []byte { return []byte(resourceName(i)) }, newRecord)

	shapes = slices.Concat(Tuned, HeldOut, []Shape{Wide, Bytes})
)

// ShapeNamed returns one of this package's shapes.
func ShapeNamed(name string) Shape {
	return shapes[slices.IndexFunc(shapes, func(s Shape) bool { return s.Name == name })]
}

func identity(i int) int  { return i }
func successor(i int) int { return i + 1 }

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

func newRecord(i int) *input.Record { return &input.Record{ID: i, Name: word(uint64(i))} }
func newSession(i int) input.Session {
	return input.Session{Owner: newRecord(i), Expires: int64(i), Flags: 1}
}
func arrayType(i int) reflect.Type { return reflect.ArrayOf(i, reflect.TypeFor[byte]()) }
func newDigest(i int) [32]byte     { return sha256.Sum256([]byte(shortCode(i))) }

// newUserID is a clock in the high bits, and a machine and sequence in the low ones.
func newUserID(i int) input.UserID { return input.UserID(uint64(i+1e9)<<22 | scramble(i)%(1<<14)) }

func newUUID(i int) (id input.UUID) {
	binary.BigEndian.PutUint64(id[:8], scramble(i))
	binary.BigEndian.PutUint64(id[8:], scramble(^i))
	return id
}

func newObjectKey(i int) input.ObjectKey {
	return input.ObjectKey{Namespace: strings.Clone(word(scramble(i))), ID: int64(i)}
}

func newGridPoint(i int) input.GridPoint {
	return input.GridPoint{Layer: uint8(i % 3), X: int32(i / 3 % 1000), Y: int32(i / 3000)}
}

func newAddrPort(i int) netip.AddrPort {
	host := netip.AddrFrom4([4]byte{10, byte(i >> 22), byte(i >> 14), byte(i >> 6)})
	return netip.AddrPortFrom(host, uint16(32768+i%64))
}
