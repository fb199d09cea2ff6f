package chm

import "fmt"

// Op is what a callback of [Map.Compute] or [Map.ComputeAll] wants done.
type Op int

const (
	// Keep leaves the key as it is, present or absent.
	Keep Op = iota
	// Update stores the value that the callback returned.
	Update
	// Remove deletes the key if it is present.
	Remove
)

func (op Op) check() {
	if op < Keep || op > Remove {
		op.refuse()
	}
}

func (op Op) refuse() {
	panic(fmt.Sprintf("chm: a callback returned the unknown Op %d; want Keep, Update or Remove", int(op)))
}

// Compute calls f once with the value for key, if any, and applies its result in
// the same atomic step. It returns what the map holds for key afterwards.
//
// f runs under the lock of the key's bin, which holds up writers of a few other
// keys and the end of any resize, so it should be short; see [Map.LoadOrCompute]
// for slow work. It may read the map but must not write to it: a write that needs
// the same lock panics. If f panics, calls Goexit or returns an unknown Op, the
// map is unchanged.
func (m *Map[K, V]) Compute(key K, f func(old V, loaded bool) (V, Op)) (value V, present bool) {
	demand(f != nil, "Compute: the callback is nil")
	var c cursor
	old, loaded := m.inlineFind()(&key, &c, toChange)
	if !c.upgrade() {
		old, loaded = m.lock(&c, key)
	}
	old = current[K](&c, old)

	defer c.abandon()
	c.enter()
	updated, op := f(old, loaded)
	op.check()
	c.leave()

	switch {
	case op == Update:
		m.put(&c, key, updated, loaded)
		return updated, true
	case op == Remove && loaded:
		m.remove(&c, key)
		return value, false
	}
	m.release(&c)
	return old, loaded
}

// Merge stores value if key is absent, and otherwise f(old, value), in one atomic
// step. It returns what it stored. f runs as the callback of [Map.Compute] does.
func (m *Map[K, V]) Merge(key K, value V, f func(old, value V) V) V {
	demand(f != nil, "Merge: the callback is nil")
	merged, _ := m.Compute(key, func(old V, loaded bool) (V, Op) {
		if loaded {
			return f(old, value), Update
		}
		return value, Update
	})
	return merged
}

// Number is any integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// Add atomically adds delta to the value for key, which counts as zero if it is
// absent, and returns the sum.
func Add[K comparable, N Number](m *Map[K, N], key K, delta N) N {
	var c cursor
	old, loaded := m.inlineFind()(&key, &c, toChange)
	if !c.upgrade() {
		if m.fill(&c, key, old+delta) {
			return old + delta
		}
		old, loaded = m.lock(&c, key)
	}
	sum := current[K](&c, old) + delta
	if loaded {
		m.overwrite(&c, key, sum)
	} else {
		m.put(&c, key, sum, false)
	}
	return sum
}
