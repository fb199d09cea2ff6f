package lockbench

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/monitorcore"
)

const bufferCapacity = 16

type queue interface {
	put(item int)
	take() int
}

type channelQueue chan int

func (q channelQueue) put(item int) { q <- item }
func (q channelQueue) take() int    { return <-q }

type condition struct{ wait, wakeOne, wakeAll func() }

func newCondition(lock sync.Locker) condition {
	switch l := lock.(type) {
	case *monitorcore.Monitor:
		return condition{l.Wait, l.Notify, l.NotifyAll}
	case *monitorcore.ClassMonitor:
		return condition{l.Wait, l.Notify, l.NotifyAll}
	case *monitorcore.ReentrantLock:
		c := l.NewCondition()
		return condition{c.Await, c.Signal, c.SignalAll}
	default:
		c := sync.NewCond(lock)
		return condition{c.Wait, c.Signal, c.Broadcast}
	}
}

type lockedQueue struct {
	sync.Locker
	notFull, notEmpty condition
	items             [bufferCapacity]int
	puts, takes       uint
}

// newQueue gives "buffer" two conditions that wake one goroutine. A monitor has
// a single wait set, so "broadcast" gives every lock one that wakes them all.
func newQueue(workload, contender string) queue {
	if contender == "channel" {
		return make(channelQueue, bufferCapacity)
	}
	lock, _ := newLock(contender)
	if workload == "buffer" {
		return &lockedQueue{Locker: lock, notFull: newCondition(lock), notEmpty: newCondition(lock)}
	}
	changed := newCondition(lock)
	changed.wakeOne = changed.wakeAll
	return &lockedQueue{Locker: lock, notFull: changed, notEmpty: changed}
}

func (q *lockedQueue) put(item int) {
	q.Lock()
	for q.puts-q.takes == bufferCapacity {
		q.notFull.wait()
	}
	q.items[q.puts%bufferCapacity] = item
	q.puts++
	q.notEmpty.wakeOne()
	q.Unlock()
}

func (q *lockedQueue) take() int {
	q.Lock()
	for q.puts == q.takes {
		q.notEmpty.wait()
	}
	item := q.items[q.takes%bufferCapacity]
	q.takes++
	q.notFull.wakeOne()
	q.Unlock()
	return item
}

// buffered times items through a bounded buffer. Half the goroutines produce
// and half consume.
func buffered(cell measure.Cell, contender string, o measure.Options) (measure.Reading, error) {
	const batch, end = 50, 0
	q, pairs := newQueue(cell.Workload, contender), max(1, cell.Goroutines/2)
	runtime.GC()
	return measure.Time(func() (int, error) {
		var received atomic.Int64
		var consumers sync.WaitGroup
		for range pairs {
			consumers.Go(func() {
				var sum int64
				for item := q.take(); item != end; item = q.take() {
					sum += int64(item)
				}
				received.Add(sum)
			})
		}
		sent, err := measure.Sustain(pairs, o.Span, func(int) (int, error) {
			for item := range batch {
				q.put(item + 1)
			}
			return batch, nil
		})
		for range pairs {
			q.put(end)
		}
		consumers.Wait()
		return sent, cmp.Or(err, measure.Expect("the sum of the items", received.Load(), int64(sent)*(batch+1)/2))
	})
}
