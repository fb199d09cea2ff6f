package gallery

import (
	"math/bits"
	"sync/atomic"
)

// Map has sync.Map's methods on ints, and at most one fault.
type Map struct {
	fault     Fault
	table     atomic.Pointer[table]
	doublings atomic.Int32         // of the table; only SizeReadApartFromTable reads it
	lastRead  atomic.Pointer[node] // only ReadCacheGoesStale sets it
}

func (m *Map) Load(key int) (int, bool) {
	if n := m.lastRead.Load(); n != nil && n.key.Load() == int64(key) {
		return int(n.value.Load()), true
	}
	t := m.current()
	size := len(t.buckets)
	if m.fault == SizeReadApartFromTable {
		size = minBuckets << m.doublings.Load()
	}
	_, n := t.buckets[hash(key, size)].find(key)
	if n == nil {
		return 0, false
	}
	value := n.value.Load()
	if m.fault == ReadCacheGoesStale {
		m.lastRead.Store(newNode(int64(key), value))
	}
	return int(value), value != 0 || m.fault != ZeroMeansAbsent
}

type action int

const (
	keep action = iota
	set
	remove
)

// write does to the key what decide says, under its bucket's lock.
func (m *Map) write(key, value int, decide func(old int, loaded bool) action) (old int, loaded bool) {
	t, b := m.lock(key)
	link, n := b.find(key)
	if loaded = n != nil; loaded {
		old = int(n.value.Load())
	}
	switch action := decide(old, loaded); {
	case action == set && loaded:
		m.overwrite(link, n, int64(value))
	case action == set:
		m.insert(b, int64(key), int64(value))
		t.count.Add(1)
	case action == remove && loaded:
		m.unlink(b, link, n)
		t.count.Add(-1)
	}
	m.forgetLastRead()
	b.Unlock()
	m.fit(t)
	return old, loaded
}

func (m *Map) forgetLastRead() {
	if m.fault == ReadCacheGoesStale {
		m.lastRead.Store(nil)
	}
}

func (m *Map) overwrite(link *atomic.Pointer[node], n *node, value int64) {
	switch m.fault {
	case OverwriteUnlinksFirst:
		replacement := newNode(n.key.Load(), value)
		replacement.next.Store(n.next.Load())
		link.Store(n.next.Load())
		link.Store(replacement)
		return
	case ValueWrittenInHalves:
		const low = 1<<(bits.UintSize/2) - 1
		n.value.Store(n.value.Load()&^low | value&low)
	}
	n.value.Store(value)
}

func (m *Map) insert(b *bucket, key, value int64) {
	n := b.spare
	if b.spare = nil; n == nil {
		n = new(node)
	}
	n.key.Store(key)
	if m.fault == NodeLinkedBeforeValue {
		b.push(n)
		n.value.Store(value)
		return
	}
	n.value.Store(value)
	b.push(n)
}

func (m *Map) unlink(b *bucket, link *atomic.Pointer[node], n *node) {
	link.Store(n.next.Load())
	switch m.fault {
	case DeleteCutsChain:
		n.next.Store(nil)
	case DeleteZeroesValue:
		n.value.Store(0)
	case NodeReusedAtOnce:
		b.spare = n
	}
}

func always(a action) func(int, bool) action { return func(int, bool) action { return a } }

func (m *Map) Store(key, value int) { m.write(key, value, always(set)) }

func (m *Map) Delete(key int) { m.write(key, 0, always(remove)) }

func (m *Map) Swap(key, value int) (int, bool) {
	if m.fault == SwapLoadsUnlocked {
		defer m.Store(key, value)
		return m.Load(key)
	}
	return m.write(key, value, always(set))
}

func (m *Map) LoadAndDelete(key int) (int, bool) {
	if m.fault != LoadAndDeleteLoadsUnlocked {
		return m.write(key, 0, always(remove))
	}
	old, loaded := m.Load(key)
	if loaded {
		m.Delete(key)
	}
	return old, loaded
}

func (m *Map) LoadOrStore(key, value int) (int, bool) {
	if old, loaded := m.Load(key); loaded {
		return old, true
	}
	actual, found := value, false
	m.write(key, value, func(old int, loaded bool) action {
		if loaded && m.fault != LoadOrStoreSkipsRecheck {
			actual, found = old, true
			return keep
		}
		return set
	})
	return actual, found
}

func (m *Map) CompareAndSwap(key, old, new int) bool {
	return m.compareAnd(set, key, old, new, m.fault == CompareAndSwapComparesUnlocked)
}

func (m *Map) CompareAndDelete(key, old int) bool {
	return m.compareAnd(remove, key, old, 0, m.fault == CompareAndDeleteComparesUnlocked)
}

func (m *Map) compareAnd(a action, key, old, new int, trustFirstLook bool) (done bool) {
	if current, loaded := m.Load(key); !loaded || current != old {
		return false
	}
	m.write(key, new, func(current int, loaded bool) action {
		if done = loaded && (trustFirstLook || current == old); done {
			return a
		}
		return keep
	})
	return done
}

func (m *Map) Range(f func(key, value int) bool) {
	for i, t := 0, m.current(); i < len(t.buckets); i++ {
		if !m.rangeBucket(&t.buckets[i], f) && m.fault != RangeStopsOnlyItsBucket {
			return
		}
		if m.fault == RangeFollowsResize {
			t = m.current()
		}
	}
}

func (m *Map) rangeBucket(b *bucket, f func(key, value int) bool) bool {
	if m.fault == RangeHoldsBucketLock {
		b.Lock()
		defer b.Unlock()
	}
	// The callback runs after the walk, so that it cannot hold a window open.
	entries := make([][2]int, 0, 16)
	for n := b.head.Load(); n != nil; n = n.next.Load() {
		entries = append(entries, [2]int{int(n.key.Load()), int(n.value.Load())})
	}
	for _, entry := range entries {
		if !f(entry[0], entry[1]) {
			return false
		}
	}
	return true
}

func (m *Map) Clear() {
	defer m.forgetLastRead()
	if m.fault == ClearIgnoresResize {
		m.publish(newTable(minBuckets))
		return
	}
	for cleared := false; !cleared; {
		t := m.current()
		t.lockAll(m.fault == ClearLocksBackwards)
		if cleared = m.table.Load() == t; cleared {
			m.publish(newTable(minBuckets))
		}
		t.unlockAll()
	}
}
