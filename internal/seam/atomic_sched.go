//go:build chm_sched

package seam

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/concurrent/concurrent/internal/sched"
)

// Scheduled reports whether the deterministic scheduler drives this build.
const Scheduled = true

// The atomics. Each has the size, alignment and zero value of the real one, and
// is still atomic among ordinary goroutines.
type (
	Int32  = integer[int32, atomic.Int32, *atomic.Int32]
	Int64  = integer[int64, atomic.Int64, *atomic.Int64]
	Uint32 = integer[uint32, atomic.Uint32, *atomic.Uint32]
	Uint64 = integer[uint64, atomic.Uint64, *atomic.Uint64]
)

// Load is word.Load.
func Load(word *Uint64) uint64 { return word.Load() }

// CompareAndSwap is word.CompareAndSwap.
func CompareAndSwap(word *Uint64, old, value uint64) bool { return word.CompareAndSwap(old, value) }

// Bool is a scheduled atomic.Bool.
type Bool struct {
	cell[bool, atomic.Bool, *atomic.Bool]
}

// Pointer is a scheduled atomic.Pointer. It does not embed cell, because T may
// be a type that contains the Pointer.
type Pointer[T any] struct{ real atomic.Pointer[T] }

type realCell[T, A any] interface {
	*A
	Load() T
	Swap(T) T
	CompareAndSwap(old, value T) bool
}

type cell[T, A any, P realCell[T, A]] struct{ real A }

func (c *cell[T, A, P]) Load() T {
	access("load", c)
	return noted(P(&c.real).Load())
}

func (c *cell[T, A, P]) Store(value T) {
	write("store", c)
	P(&c.real).Swap(noted(value))
}

func (c *cell[T, A, P]) Swap(value T) T {
	write("swap", c)
	return P(&c.real).Swap(noted(value))
}

func (c *cell[T, A, P]) CompareAndSwap(old, value T) bool {
	access("cas", c)
	return swapped(P(&c.real).CompareAndSwap(old, noted(value)))
}

type realInteger[T, A any] interface {
	realCell[T, A]
	Add(T) T
	And(T) T
	Or(T) T
}

type integer[T, A any, P realInteger[T, A]] struct{ cell[T, A, P] }

func (n *integer[T, A, P]) Add(delta T) T {
	write("add", n)
	return noted(P(&n.real).Add(delta))
}

func (n *integer[T, A, P]) And(mask T) T {
	write("and", n)
	return P(&n.real).And(noted(mask))
}

func (n *integer[T, A, P]) Or(mask T) T {
	write("or", n)
	return P(&n.real).Or(noted(mask))
}

// Load is atomic.Pointer's Load, as one step.
func (p *Pointer[T]) Load() *T {
	access("load", p)
	return notedPointer(p.real.Load())
}

// Store is atomic.Pointer's Store, as one step.
func (p *Pointer[T]) Store(value *T) {
	write("store", p)
	p.real.Store(notedPointer(value))
}

// Swap is atomic.Pointer's Swap, as one step.
func (p *Pointer[T]) Swap(value *T) *T {
	write("swap", p)
	return p.real.Swap(notedPointer(value))
}

// CompareAndSwap is atomic.Pointer's CompareAndSwap, as one step.
func (p *Pointer[T]) CompareAndSwap(old, value *T) bool {
	access("cas", p)
	return swapped(p.real.CompareAndSwap(old, notedPointer(value)))
}

// Mutex is a scheduled sync.Mutex.
type Mutex struct{ real sync.Mutex }

// heldMutexes lets a package-level Mutex outlive a run that failed holding it.
var heldMutexes []*Mutex

func init() {
	sched.BeforeRun(func() {
		for _, m := range heldMutexes {
			m.real = sync.Mutex{}
		}
		heldMutexes = heldMutexes[:0]
	})
}

// Lock blocks the thread until the mutex is free.
func (m *Mutex) Lock() {
	if !sched.Active() {
		m.real.Lock()
		return
	}
	sched.AwaitAccess("lock", unsafe.Pointer(m), 1, m.free)
	m.acquire()
}

// TryLock takes the mutex if it is free.
func (m *Mutex) TryLock() bool {
	if !sched.Active() {
		return m.real.TryLock()
	}
	access("try lock", m)
	return m.acquire()
}

// Unlock frees the mutex.
func (m *Mutex) Unlock() {
	if sched.Active() {
		write("unlock", m)
		if m.free() {
			panic("seam: unlock of a free Mutex") // the real one's error cannot be recovered
		}
		heldMutexes = slices.DeleteFunc(heldMutexes, func(held *Mutex) bool { return held == m })
	}
	m.real.Unlock()
}

func (m *Mutex) acquire() bool {
	acquired := swapped(m.real.TryLock())
	if acquired {
		heldMutexes = append(heldMutexes, m)
	}
	return acquired
}

func (m *Mutex) free() bool {
	free := m.real.TryLock()
	if free {
		m.real.Unlock()
	}
	return free
}

// access lets the first byte of an atomic stand for all of it.
func access[T any](label string, p *T) { sched.Access(label, unsafe.Pointer(p), 1) }

func write[T any](label string, p *T) {
	access(label, p)
	wroteAtomically()
}

func wroteAtomically() {
	sched.Wrote()
	sched.SetBuffered(false)
}

func swapped(ok bool) bool {
	if ok {
		wroteAtomically()
	} else {
		sched.Note("failed")
	}
	return ok
}

func noted[T any](value T) T {
	if sched.Tracing() {
		sched.Note("= %#v", value)
	}
	return value
}

func notedPointer[T any](p *T) *T {
	sched.NotePointer(unsafe.Pointer(p))
	return p
}
