//go:build chm_sched

package seam

import "github.com/concurrent/concurrent/internal/sched"

// InitPointer is a store that, being plain in other builds, drains no store buffer.
func InitPointer[T any](p *Pointer[T], value *T) { storePlainly(p.Store, value) }

// InitUint64 is InitPointer for a word.
func InitUint64(word *Uint64, value uint64) { storePlainly(word.Store, value) }

// InitInt64 is InitUint64 for a signed word.
func InitInt64(word *Int64, value int64) { storePlainly(word.Store, value) }

func storePlainly[T any](store func(T), value T) {
	buffered := sched.Buffered()
	store(value)
	sched.SetBuffered(buffered)
}
