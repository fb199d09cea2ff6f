package chm

import "github.com/concurrent/concurrent/chm/internal/engine"

// CheckInvariants checks a map that nobody is writing.
func CheckInvariants[K, V any](m AnyMap[K, V]) error { return m.engine(nil, nil).Check() }

// Resizing is Stats().Resizing, without the walk of the table.
func Resizing[K, V any](m AnyMap[K, V]) bool {
	t := engine.Root(m.engine(nil, nil))
	return t != nil && t.Resize() != nil
}
