package keyhash

import (
	"math"
	"reflect"
	"unsafe"
)

// parts lists what == looks at in a type, and so leaves out padding.
//
// Fields are not joined into longer runs. A key has often just been spilled from
// registers field by field, and a load that spans two such stores waits for both
// to reach the cache.
type parts struct {
	list    []part
	inexact bool // it may hold a float
	dynamic bool // it holds an interface
}

type part struct {
	kind         partKind
	offset, size uintptr
	// An array's elements are size bytes each.
	element *parts
	length  int
}

type partKind uint8

const (
	partNone partKind = iota
	part1             // plain memory of that many bytes
	part2
	part4
	part8
	partMemory // an array of plain memory
	partString
	partFloat32
	partFloat64
	partAny
	partInterface // one with methods
	partArray     // of anything else
)

func partsOf(t reflect.Type) *parts {
	p := new(parts)
	p.add(t, 0)
	return p
}

func (p *parts) add(t reflect.Type, offset uintptr) {
	next := part{offset: offset, size: t.Size()}
	switch kind := t.Kind(); {
	case t.Size() == 0:
		return
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" {
				p.add(f.Type, offset+f.Offset)
			}
		}
		return
	case kind == reflect.Array && t.Len() == 1:
		p.add(t.Elem(), offset)
		return
	case kind == reflect.Array:
		element := partsOf(t.Elem())
		if whole := element.whole(t.Elem().Size()); part1 <= whole && whole <= partMemory {
			next.kind = partMemory
			break
		}
		next.kind, next.size, next.element, next.length = partArray, t.Elem().Size(), element, t.Len()
		p.inexact, p.dynamic = p.inexact || element.inexact, p.dynamic || element.dynamic
	case kind == reflect.Complex64:
		p.add(reflect.TypeFor[struct{ re, im float32 }](), offset)
		return
	case kind == reflect.Complex128:
		p.add(reflect.TypeFor[struct{ re, im float64 }](), offset)
		return
	case kind == reflect.Float32:
		next.kind, p.inexact = partFloat32, true
	case kind == reflect.Float64:
		next.kind, p.inexact = partFloat64, true
	case kind == reflect.String:
		next.kind = partString
	case kind == reflect.Interface:
		if next.kind, p.inexact, p.dynamic = partInterface, true, true; t.NumMethod() == 0 {
			next.kind = partAny
		}
	default:
		next.kind = [...]partKind{1: part1, 2: part2, 4: part4, 8: part8}[t.Size()]
	}
	p.list = append(p.list, next)
}

// whole returns the kind of the part that fills a type of that size, if one does.
func (p *parts) whole(size uintptr) partKind {
	if len(p.list) != 1 || p.list[0].size != size {
		return partNone
	}
	return p.list[0].kind
}

func (p *parts) twoWords() bool {
	return len(p.list) == 2 && p.list[0].kind == part8 && p.list[1].kind == part8
}

func (p *parts) hash(key unsafe.Pointer, seed uint64) uint64 { return p.digest(key, seed, false) }

func (p *parts) tie(key unsafe.Pointer, seed uint64) uint64 { return p.digest(key, seed, true) }

// digest is the first hash or, if second is set, the second. That one gives all
// bytes to xxh3, so that a weakness in the first is not one in both.
func (p *parts) digest(key unsafe.Pointer, seed uint64, second bool) uint64 {
	hash := seed
	for i := range p.list {
		var word uint64
		part := &p.list[i]
		switch at := unsafe.Add(key, part.offset); {
		case part.kind == part8:
			word = *(*uint64)(at)
		case part.kind == part4:
			word = WordAt(at, 4)
		case part.kind == part2:
			word = WordAt(at, 2)
		case part.kind == part1:
			word = WordAt(at, 1)
		case part.kind == partString && !second && len(*(*string)(at)) <= maxShort:
			word = Short(*(*string)(at), seed)
		default:
			word = part.digest(at, seed, second)
		}
		hash = fold(hash^secrets[0], word^secrets[1])
	}
	return fold(hash^seed, mixB)
}

func (p *part) digest(at unsafe.Pointer, seed uint64, second bool) uint64 {
	switch p.kind {
	case partString:
		if second {
			return Bytes(*(*string)(at), seed)
		}
		return String(*(*string)(at), seed)
	case partMemory:
		s := unsafe.String((*byte)(at), p.size)
		if second || p.size > maxShort {
			return Bytes(s, seed)
		}
		return Short(s, seed)
	case partFloat32:
		return floatBits(float64(*(*float32)(at)))
	case partFloat64:
		return floatBits(*(*float64)(at))
	case partAny:
		return digestDynamic(*(*any)(at), seed, second)
	case partInterface:
		return digestDynamic(*(*withMethods)(at), seed, second)
	}
	for i := range uintptr(p.length) {
		seed = p.element.digest(unsafe.Add(at, i*p.size), seed, second)
	}
	return seed
}

// floatBits makes 0 and -0 alike.
func floatBits(f float64) uint64 {
	if f == 0 {
		return 0
	}
	return math.Float64bits(f)
}

func (p *parts) equal(a, b unsafe.Pointer) bool {
	for i := range p.list {
		var same bool
		part := &p.list[i]
		switch x, y := unsafe.Add(a, part.offset), unsafe.Add(b, part.offset); {
		case part.kind == part8:
			same = equalAs[uint64](x, y)
		case part.kind == part4:
			same = equalAs[uint32](x, y)
		case part.kind == part2:
			same = equalAs[uint16](x, y)
		case part.kind == part1:
			same = equalAs[uint8](x, y)
		case part.kind == partString && len(*(*string)(x)) <= maxShort:
			same = EqualShort(*(*string)(x), *(*string)(y))
		default:
			same = part.equal(x, y)
		}
		if !same {
			return false
		}
	}
	return true
}

func (p *part) equal(a, b unsafe.Pointer) bool {
	switch p.kind {
	case partString:
		return equalStrings(a, b)
	case partMemory:
		return unsafe.String((*byte)(a), p.size) == unsafe.String((*byte)(b), p.size)
	case partFloat32:
		return equalAs[float32](a, b)
	case partFloat64:
		return equalAs[float64](a, b)
	case partAny:
		return equalAny(a, b)
	case partInterface:
		return equalWithMethods(a, b)
	}
	for i := range uintptr(p.length) {
		if !p.element.equal(unsafe.Add(a, i*p.size), unsafe.Add(b, i*p.size)) {
			return false
		}
	}
	return true
}
