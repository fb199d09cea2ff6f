//go:build !chm_sched

package chm_test

import (
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

// tide returns a step for meanwhile that fills and empties the keys in
// [from, from+n) over and over.
func tide(m intMap, from, n int) func(i int) {
	return func(i int) {
		if key := from + i%n; i/n%2 == 0 {
			m.Store(key, key)
		} else {
			m.Delete(key)
		}
	}
}

func TestCompareAndSwapAndCompareAndDeleteHaveOneWinner(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		for range scaled(100) {
			const n = 100
			var swapped, deleted [n]bool
			m.Insert(identities(0, n))
			together(t, 2, func(id int) {
				for key := range n {
					if id == 0 {
						swapped[key] = m.CompareAndSwap(key, key, -1)
					} else {
						deleted[n-1-key] = m.CompareAndDelete(n-1-key, n-1-key)
					}
				}
			})
			for key := range n {
				if _, present := m.Load(key); swapped[key] == deleted[key] || present != swapped[key] {
					t.Fatalf("key %d: swapped %t, deleted %t, present %t", key, swapped[key], deleted[key], present)
				}
			}
		}
	})
}

func TestGoroutineReadsItsLastWriteWhileTheMapFillsAndEmpties(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		defer meanwhile(t, tide(m, 0, 1000))()
		for i := range scaled(50_000) {
			m.Store(-1, i)
			stored := both(m.Load(-1))
			m.Delete(-1)
			if deleted := both(m.Load(-1)); stored != both(i, true) || deleted.OK {
				t.Fatalf("round %d: %v after Store, %v after Delete", i, stored, deleted)
			}
		}
	})
}

func TestUntouchedKeysAreFoundWhileTheMapFillsAndEmpties(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		keys, values := []int{0, 1, 2}, make([]int, 3)
		m.Insert(identities(0, len(keys)))
		defer meanwhile(t, tide(m, len(keys), 1000))()
		for i := range scaled(50_000) {
			if both(m.Load(i%3)) != both(i%3, true) || m.LoadMany(keys, values, nil) != 3 || !slices.Equal(keys, values) {
				t.Fatalf("round %d lost a key", i)
			}
		}
	})
}

func TestThousandGoroutinesStoreTheirOwnKeyOnce(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		together(t, 1000, func(key int) {
			for round := range 4 {
				assert.Equal(t, both(key, round > 0), both(m.LoadOrStore(key, key+round)))
			}
		})
		requireContents(t, maps.Collect(identities(0, 1000)), m)
	})
}

func TestLoadOrStoreAndDeleteOfOneKeyBothFinish(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		var balance atomic.Int64
		together(t, 2, func(int) {
			for range scaled(20_000) {
				if _, loaded := m.LoadOrStore(1, 1); !loaded {
					balance.Add(1)
				}
				if _, loaded := m.LoadAndDelete(1); loaded {
					balance.Add(-1)
				}
			}
		})
		assert.Zero(t, balance.Load(), "stores less deletes")
		requireContents(t, nil, m)
	})
}

func TestLenIsNeverNegativeAndExactAtRest(t *testing.T) {
	var m chm.Map[int, int]
	stop := meanwhile(t, func(int) {
		if n := m.Len(); n < 0 {
			panic("Len is " + strconv.Itoa(n))
		}
	})
	together(t, 8, func(id int) {
		for i := range scaled(30_000) {
			if id%2 == 0 {
				m.Store(i%3, i%3)
			} else {
				m.Delete(i % 3)
			}
		}
	})
	stop()
	requireContents(t, maps.Collect(m.All()), &m)
}

func TestRacingFirstUsesOfAZeroMapLoseNoWrite(t *testing.T) {
	set := slices.Collect(maps.Values(setters))
	want := maps.Collect(identities(0, len(set)))
	for range scaled(100) {
		fresh := make([]chm.Map[int, int], 50)
		together(t, len(set), func(id int) {
			for i := range fresh {
				set[id](&fresh[i], id, id)
			}
		})
		for i := range fresh {
			requireContents(t, want, &fresh[i])
		}
	}
}

func TestContendedUpdatesLoseNoIncrement(t *testing.T) {
	const goroutines, keys = 64, 4
	rounds := scaled(250) * keys
	var m chm.Map[int, int]
	stop := meanwhile(t, tide(&m, keys, 500))
	increments := []func(key int){
		func(key int) { chm.Add(&m, key, 1) },
		func(key int) { m.Merge(key, 1, func(old, one int) int { return old + one }) },
		func(key int) {
			m.Compute(key, func(old int, _ bool) (int, chm.Op) {
				if old%64 == 0 {
					runtime.Gosched() // so that others park
				}
				return old + 1, chm.Update
			})
		},
		func(key int) {
			for old, _ := m.LoadOrStore(key, 0); !m.CompareAndSwap(key, old, old+1); {
				old, _ = m.Load(key)
			}
		},
	}
	together(t, goroutines, func(id int) {
		for i := range rounds {
			increments[id%len(increments)](i % keys)
		}
	})
	stop()
	for key := range keys {
		assert.Equal(t, both(goroutines*rounds/keys, true), both(m.Load(key)))
	}
	requireSound(t, &m)
}

// requireNoTornRead overwrites and moves two keys among their slots, and checks
// that a reader sees only the values written for its key.
func requireNoTornRead[V comparable](t *testing.T, value func(int) V) {
	m := makeMap[string, V](builtInHash)
	keys := []string{"a", "a longer key"}
	written := map[string][]V{keys[0]: {value(0), value(1)}, keys[1]: {value(2), value(3)}}
	check := func(key string, got V) bool {
		if !slices.Contains(written[key], got) {
			t.Fatalf("read %v for the key %q", got, key)
		}
		return true
	}
	defer meanwhile(t, func(i int) {
		if key := keys[i%2]; i%7 == 0 {
			m.Delete(key)
		} else {
			m.Store(key, written[key][i/2%2])
		}
	})()
	for hits := 0; hits < scaled(200_000); {
		for _, key := range keys {
			if got, ok := m.Load(key); ok && check(key, got) {
				hits++
			}
		}
		m.Range(check)
	}
}

func TestReadersNeverSeeATornEntry(t *testing.T) {
	t.Run("word", func(t *testing.T) { requireNoTornRead(t, asPointer) })
	t.Run("halves", func(t *testing.T) { requireNoTornRead(t, asHalves) })
	t.Run("string", func(t *testing.T) { requireNoTornRead(t, func(i int) string { return "0123456789"[i : 2*i+1] }) })
	t.Run("interface", func(t *testing.T) { requireNoTornRead(t, asAnyValue) })
	t.Run("wide", func(t *testing.T) { requireNoTornRead(t, asWide) })
}

func TestClearBesideWritersLeavesLenExact(t *testing.T) {
	forEachHashing(t, func(t *testing.T, m intMap) {
		for range scaled(20) {
			together(t, 4, func(id int) {
				for i := range 500 {
					if tide(m, id*1000, 400)(i); id == 0 && i%100 == 0 {
						m.Clear()
					}
				}
			})
			require.Equal(t, len(slices.Collect(m.Keys())), m.Len())
			requireSound(t, m)
		}
	})
}
