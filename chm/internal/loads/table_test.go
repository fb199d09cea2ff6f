//go:build !chm_sched

package loads

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/testmode"
)

// intEntries describes entries that are just a key.
type intEntries struct{}

func (intEntries) New() unsafe.Pointer                   { return unsafe.Pointer(new(int)) }
func (intEntries) Clear(entry unsafe.Pointer)            { *(*int)(entry) = 0 }
func (intEntries) HasKey(entry, key unsafe.Pointer) bool { return *(*int)(entry) == *(*int)(key) }
func (intEntries) FormatKey(entry unsafe.Pointer) string { return fmt.Sprint(*(*int)(entry)) }

// weakHash gives each hash to two keys, and varies in few bits.
func weakHash(key int) uint64 { return uint64(key/2) << 8 }

func begin(t *Table, key int) *Load {
	l := New(intEntries{}, weakHash(key))
	*(*int)(l.Entry) = key
	t.Begin(l, new(Turn))
	return l
}

func find(t *Table, key int) *Load { return t.Find(weakHash(key), unsafe.Pointer(&key)) }

func longestChain(s *shard) (longest int) {
	for _, l := range s.chains() {
		n := 0
		for ; l != nil; l = l.next {
			n++
		}
		longest = max(longest, n)
	}
	return longest
}

func TestTableGrowsWithItsLoadsAndGivesMemoryBack(t *testing.T) {
	var table Table
	running := make([]*Load, 100_000)
	for key := range running {
		running[key] = begin(&table, key)
	}
	assert.Less(t, longestChain(&table.first), 40)
	assert.Len(t, table.Running(), len(running))
	for key, l := range running {
		if find(&table, key) != l {
			t.Fatalf("key %d is lost", key)
		}
		l.End(nil).Wake()
	}
	assert.Nil(t, table.first.outline)
	assert.Nil(t, find(&table, 0))
	assert.False(t, table.Busy(weakHash(0)))
}

func TestLoadsAreFoundOnBothSidesOfASpread(t *testing.T) {
	var table Table
	before := begin(&table, 0)
	table.first.mu.Lock()
	var contender sync.WaitGroup
	contender.Go(func() { table.Busy(weakHash(0)) })
	for table.spread.Load() == nil {
		runtime.Gosched()
	}
	table.first.mu.Unlock()
	contender.Wait()
	after := begin(&table, 1)
	require.NotSame(t, before.shard, after.shard)
	assert.Same(t, before, find(&table, 0))
	assert.Same(t, after, find(&table, 1))
	assert.Equal(t, []*Load{after, before}, table.Running())

	before.Detach()
	assert.True(t, table.Busy(weakHash(1)))
	after.End(nil).Wake()
	assert.Empty(t, table.Running())
}

func TestOnlyALoadThatNobodyHasSeenIsReused(t *testing.T) {
	var table Table
	l := begin(&table, 7)
	require.Same(t, l, find(&table, 7))
	l.End(nil).Wake()
	l.Recycle()
	assert.Equal(t, "the load of key 7", l.String())

	allocations := testing.AllocsPerRun(100, func() {
		l := begin(&table, 7)
		l.End(nil).Wake()
		l.Recycle()
	})
	if !testmode.Race { // where a pool drops values at random
		assert.Zero(t, allocations)
	}
}

func TestOneSlowLoadLeavesMostKeysIdle(t *testing.T) {
	var table Table
	l := begin(&table, 0)
	require.True(t, table.Busy(l.hash))
	idle := 0
	for key := range 1000 {
		if table.Idle(weakHash(key)) {
			idle++
		}
	}
	assert.Greater(t, idle, 950)
	assert.False(t, table.Idle(l.hash))
	l.End(nil).Wake()
	assert.True(t, table.Idle(l.hash))
}

func TestShardFillsACacheLine(t *testing.T) {
	assert.LessOrEqual(t, unsafe.Sizeof(shard{}), uintptr(64))
}
