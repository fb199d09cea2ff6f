package soak

import (
	"strconv"
	"strings"
)

// A stamp is what every value says of itself: the key that it was made for,
// and which write made it.
type stamp struct{ id, version int }

// A codec makes a new T on each call, so that the map holds the only pointers
// to it, and reads one back. read reports false for one that is torn, or whose
// memory has been freed and reused.
type codec[From, T any] struct {
	make func(From) T
	read func(T) (From, bool)
}

type (
	keys[K any]   = codec[int, K]
	values[V any] = codec[stamp, V]
)

var intKeys = keys[int]{
	make: func(id int) int { return id },
	read: func(key int) (int, bool) { return key, true },
}

// stringKeys vary in length, across the limits of the ways to hash them.
var stringKeys = keys[string]{
	make: func(id int) string { return strconv.Itoa(id) + padding(id) },
	read: func(key string) (int, bool) {
		digits := strings.TrimRight(key, "-")
		id, err := strconv.Atoi(digits)
		return id, err == nil && key[len(digits):] == padding(id)
	},
}

var dashes = strings.Repeat("-", 300)

func padding(id int) string { return dashes[:[...]int{0, 1, 3, 7, 9, 20, 130, 300}[id&7]] }

var bytesKeys = keys[[]byte]{
	make: func(id int) []byte { return []byte(stringKeys.make(id)) },
	read: func(key []byte) (int, bool) { return stringKeys.read(string(key)) },
}

type compoundKey struct {
	name string
	id   int
}

var compoundKeys = keys[compoundKey]{
	make: func(id int) compoundKey { return compoundKey{strconv.Itoa(id), id} },
	read: func(key compoundKey) (int, bool) { return key.id, key.name == strconv.Itoa(key.id) },
}

// anyKeys have three dynamic types.
var anyKeys = keys[any]{
	make: func(id int) any {
		switch id % 3 {
		case 0:
			return id
		case 1:
			return stringKeys.make(id)
		default:
			return compoundKeys.make(id)
		}
	},
	read: func(key any) (int, bool) {
		switch key := key.(type) {
		case int:
			return key, true
		case string:
			return stringKeys.read(key)
		case compoundKey:
			return compoundKeys.read(key)
		default:
			return 0, false
		}
	},
}

var wordValues = values[uint64]{
	make: func(s stamp) uint64 { return uint64(s.id)<<32 | uint64(s.version) },
	read: func(word uint64) (stamp, bool) { return stamp{int(word >> 32), int(uint32(word))}, true },
}

var stringValues = values[string]{
	make: func(s stamp) string { return strconv.FormatUint(wordValues.make(s), 36) },
	read: func(text string) (stamp, bool) {
		word, err := strconv.ParseUint(text, 36, 64)
		s, _ := wordValues.read(word)
		return s, err == nil
	},
}

// A record says the same thing three times: inline, in a string and behind a pointer.
type record struct {
	text    string
	word    uint64
	pointer *stamp
}

var recordValues = values[record]{
	make: func(s stamp) record { return record{stringValues.make(s), wordValues.make(s), &s} },
	read: func(r record) (stamp, bool) {
		s, ok := stringValues.read(r.text)
		return s, ok && r.word == wordValues.make(s) && r.pointer != nil && *r.pointer == s
	},
}

var pointerValues = values[*record]{
	make: func(s stamp) *record { return new(recordValues.make(s)) },
	read: func(r *record) (stamp, bool) {
		if r == nil {
			return stamp{}, false
		}
		return recordValues.read(*r)
	},
}

// A block is 256 bytes on a 64-bit machine, with pointers at both ends.
type block struct {
	head   record
	middle [24]uint64
	tail   record
}

var blockValues = values[block]{
	make: func(s stamp) block {
		b := block{head: recordValues.make(s), tail: recordValues.make(s)}
		for i := range b.middle {
			b.middle[i] = b.head.word + uint64(i)
		}
		return b
	},
	read: func(b block) (stamp, bool) {
		s, ok := recordValues.read(b.head)
		again, tailOK := recordValues.read(b.tail)
		for i, word := range b.middle {
			ok = ok && word == b.head.word+uint64(i)
		}
		return s, ok && tailOK && again == s
	},
}

// anyValues change their dynamic type from one write to the next, so that a
// type word paired with the wrong data word shows.
var anyValues = values[any]{
	make: func(s stamp) any {
		switch s.version % 3 {
		case 0:
			return pointerValues.make(s)
		case 1:
			return stringValues.make(s)
		default:
			return recordValues.make(s)
		}
	},
	read: func(value any) (stamp, bool) {
		switch value := value.(type) {
		case *record:
			return pointerValues.read(value)
		case string:
			return stringValues.read(value)
		case record:
			return recordValues.read(value)
		default:
			return stamp{}, false
		}
	},
}
