package sched

import (
	"fmt"
	"iter"
	"math/bits"
	"runtime/debug"
	"unsafe"
)

// maxThreads keeps a clock small.
const maxThreads = 8

// threadSet has one bit for each thread, by index.
type threadSet uint32

func only(index int) threadSet         { return 1 << index }
func (s threadSet) has(index int) bool { return s&only(index) != 0 }
func (s threadSet) first() int         { return bits.TrailingZeros32(uint32(s)) }
func (s threadSet) rest() threadSet    { return s & (s - 1) }

// step is an operation that a thread has announced and not yet performed.
type step struct {
	label  string
	addr   unsafe.Pointer
	size   uintptr
	global bool        // it may look at any shared state, not only addr
	ready  func() bool // nil if it cannot block
}

type thread struct {
	*coroutine
	index    int
	name     string
	body     func()
	lockFree bool
	started  bool
	done     bool
	next     step
	owed     threadSet // after a Yield, the threads that go first
	opening  bool      // the next step is the first of a Span
	buffered bool      // see SetBuffered
	history  uint64    // a digest of all that the thread has seen
	clock    clock
	random   uint64
}

// coroutine runs one thread after another, since making one costs more than a
// short run does.
type coroutine struct {
	job     func()
	resume  func() (struct{}, bool)
	suspend func(struct{}) bool
	stop    func()
}

func newCoroutine() *coroutine {
	c := new(coroutine)
	c.resume, c.stop = iter.Pull(func(suspend func(struct{}) bool) {
		c.suspend = suspend
		for more := true; more; more = suspend(struct{}{}) {
			c.job()
		}
	})
	return c
}

// unwind is the panic that ends every thread of a failed run.
type unwind struct{}

// guard calls f, and turns a panic into the run's failure.
func (r *run) guard(f func()) {
	defer func() {
		if p := recover(); p != nil && r.failure == nil {
			r.fail(Panic, fmt.Sprintf("%v\n%s", p, debug.Stack()))
		}
	}()
	f()
}

func (r *run) spawn(name string, body func(), lockFree bool) {
	index := len(r.threads)
	if index == maxThreads {
		panic(fmt.Sprintf("sched: more than %d threads", maxThreads))
	}
	t := &r.pool[index]
	if t.coroutine == nil {
		t.coroutine = newCoroutine()
		t.job = func() {
			t.started = true
			r.guard(t.body)
			t.done = true
		}
	}
	*t = thread{
		coroutine: t.coroutine,
		index:     index,
		name:      name,
		body:      body,
		lockFree:  lockFree,
		next:      step{label: "start"},
		random:    mix(r.seed, uint64(index)+1),
	}
	r.threads = append(r.threads, t)
	r.setHistory(t, mix(r.state, uint64(index)+1))
}
