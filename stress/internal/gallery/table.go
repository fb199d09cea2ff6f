package gallery

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

const (
	minBuckets   = 2
	loadFactor   = 3
	largeBuckets = 1024
)

type node struct {
	key, value atomic.Int64
	next       atomic.Pointer[node]
}

type bucket struct {
	sync.Mutex
	head  atomic.Pointer[node]
	spare *node
}

// A table is never written once it has been replaced, so a reader may finish in it.
type table struct {
	buckets []bucket
	count   atomic.Int64
	moving  atomic.Bool
}

func newTable(buckets int) *table { return &table{buckets: make([]bucket, buckets)} }

func hash(key, buckets int) int {
	return int(uint64(key) * 0x9e3779b97f4a7c15 >> (64 - bits.TrailingZeros(uint(buckets))))
}

func (t *table) bucket(key int) *bucket { return &t.buckets[hash(key, len(t.buckets))] }

// find returns the key's node, or nil, and the link that points to it.
func (b *bucket) find(key int) (link *atomic.Pointer[node], n *node) {
	for link = &b.head; ; link = &n.next {
		if n = link.Load(); n == nil || n.key.Load() == int64(key) {
			return link, n
		}
	}
}

// push adds at the head, behind any Range that is in the bucket.
func (b *bucket) push(n *node) {
	n.next.Store(b.head.Load())
	b.head.Store(n)
}

func (m *Map) current() *table {
	if t := m.table.Load(); t != nil {
		return t
	}
	if t := newTable(minBuckets); m.fault == FirstUseRaces {
		m.table.Store(t)
	} else {
		m.table.CompareAndSwap(nil, t)
	}
	return m.table.Load()
}

// lock returns the key's bucket in the current table, locked.
func (m *Map) lock(key int) (*table, *bucket) {
	for {
		t := m.current()
		b := t.bucket(key)
		b.Lock()
		if m.fault == WriterSkipsTableRecheck || m.table.Load() == t {
			return t, b
		}
		b.Unlock()
	}
}

func (t *table) lockAll(backwards bool) {
	for i := range t.buckets {
		if backwards {
			i = len(t.buckets) - 1 - i
		}
		t.buckets[i].Lock()
	}
}

func (t *table) unlockAll() {
	for i := range t.buckets {
		t.buckets[i].Unlock()
	}
}

// fit resizes t if its count calls for that.
func (m *Map) fit(t *table) {
	count, size := int(t.count.Load()), len(t.buckets)
	switch {
	case count == 0 && m.fault == EmptyTableDroppedUnlocked:
		m.table.CompareAndSwap(t, newTable(minBuckets))
	case count > size*loadFactor:
		m.resize(t, size*2)
	case count < size/2 && size > minBuckets:
		m.resize(t, size/2)
	}
}

func (m *Map) resize(old *table, size int) {
	piecemeal := m.fault == LargeResizeLocksPiecemeal && size >= largeBuckets
	if !piecemeal {
		old.lockAll(false)
		defer old.unlockAll()
	} else if old.moving.Swap(true) {
		return
	}
	if m.table.Load() != old {
		return
	}
	next := newTable(size)
	if m.fault == TablePublishedBeforeCopy {
		next.lockAll(false)
		defer next.unlockAll()
		m.table.Store(next)
	}
	for i := range old.buckets {
		if piecemeal {
			old.buckets[i].Lock()
		}
		for n := old.buckets[i].head.Load(); n != nil; {
			moved := n
			n = n.next.Load()
			if m.fault != ResizeRelinksLiveNodes {
				moved = newNode(moved.key.Load(), moved.value.Load())
			}
			next.bucket(int(moved.key.Load())).push(moved)
			next.count.Add(1)
		}
		if piecemeal {
			old.buckets[i].Unlock()
		}
	}
	m.publish(next)
}

func (m *Map) publish(t *table) {
	m.doublings.Store(int32(bits.TrailingZeros(uint(len(t.buckets) / minBuckets))))
	m.table.Store(t)
}

func newNode(key, value int64) *node {
	n := new(node)
	n.key.Store(key)
	n.value.Store(value)
	return n
}
