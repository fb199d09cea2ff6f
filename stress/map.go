package stress

import "github.com/concurrent/concurrent/stress/internal/plainmap"

// Basic is what a map needs in order to be checked. [Check] also tests each
// other method of [Map] that it has, and each of these:
//
//	Len() int
//	LoadOrCompute(key int, f func() int) (actual int, loaded bool)
//	Merge(key, value int, f func(old, value int) int) int
type Basic interface {
	Load(key int) (value int, ok bool)
	Store(key, value int)
	Delete(key int)
}

// Map is the methods of [sync.Map] on int keys and int values.
type Map interface {
	Basic
	LoadOrStore(key, value int) (actual int, loaded bool)
	LoadAndDelete(key int) (value int, loaded bool)
	Swap(key, value int) (previous int, loaded bool)
	CompareAndSwap(key, old, new int) (swapped bool)
	CompareAndDelete(key, old int) (deleted bool)
	Range(f func(key, value int) bool)
	Clear()
}

// AnyMap is the methods of [sync.Map] with its own signatures.
type AnyMap = plainmap.Map[any, any]

// Adapt makes a [Map] of a *[sync.Map], or of a drop-in replacement for one.
// It returns nil if m is nil.
func Adapt(m AnyMap) Map {
	if isNil(m) {
		return nil
	}
	return plainmap.Typed[int, int]{Untyped: m}
}
