//go:build race && !chm_sched

package chm_test

import (
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/chm"
)

// checkPublication hands plain data to another goroutine through the map alone.
// The race detector fails the test if it sees no ordering between the two.
func checkPublication[V any](t *testing.T, wrap func(*int) V, unwrap func(V) *int) {
	writes := []func(m eitherMap[int, V], key int, value V){
		func(m eitherMap[int, V], key int, value V) { m.Store(key, value) },
		func(m eitherMap[int, V], key int, value V) { m.Store(key, wrap(nil)); m.Store(key, value) },
		func(m eitherMap[int, V], key int, value V) { m.LoadOrCompute(key, func() V { return value }) },
		func(m eitherMap[int, V], key int, value V) {
			m.Compute(key, func(V, bool) (V, chm.Op) { return value, chm.Update })
		},
	}
	reads := []func(m eitherMap[int, V], key int) V{
		func(m eitherMap[int, V], key int) V { return both(m.Load(key)).Value },
		func(m eitherMap[int, V], key int) V {
			values := make([]V, 1)
			m.LoadMany([]int{key}, values, nil)
			return values[0]
		},
		func(m eitherMap[int, V], key int) (found V) {
			m.Range(func(visited int, value V) bool {
				callIf(visited == key, func() { found = value })
				return visited != key
			})
			return found
		},
	}
	for _, h := range []hashing{builtInHash, constantHash} {
		for _, write := range writes {
			for _, read := range reads {
				m := makeMap[int, V](h)
				together(t, 2, func(id int) {
					for key := range 100 {
						if id == 0 {
							data := new(int)
							*data = key
							write(m, key, wrap(data))
							continue
						}
						data := unwrap(read(m, key))
						for ; data == nil; data = unwrap(read(m, key)) {
							runtime.Gosched()
						}
						if *data != key {
							t.Errorf("key %d leads to %d", key, *data)
						}
					}
				})
			}
		}
	}
}

func TestDataHandedOverThroughTheMapDrawsNoRaceReport(t *testing.T) {
	checkPublication(t, func(p *int) *int { return p }, func(p *int) *int { return p })
	checkPublication(t, func(p *int) [2]*int { return [2]*int{p} }, func(v [2]*int) *int { return v[0] })
	checkPublication(t, func(p *int) [32]*int { return [32]*int{p} }, func(v [32]*int) *int { return v[0] })
}

func TestDataGuardedByComputeDrawsNoRaceReport(t *testing.T) {
	var m chm.Map[int, int]
	guarded := 0
	together(t, 8, func(id int) {
		for i := range 300 {
			lockedCallbacks["Compute"](&m, 0, func() { guarded++ })
			m.Store(1+id*300+i, 0) // moves the guarding lock
		}
	})
	assert.Equal(t, 8*300, guarded)
}

// The racy program runs in a child process, since a report fails its test.
func TestUsersOwnRaceIsStillReported(t *testing.T) {
	const child = "CHM_TEST_RACY_CHILD"
	if os.Getenv(child) != "" {
		var m chm.Map[int, *int]
		m.Store(0, new(int))
		together(t, 2, func(int) {
			for range 1000 {
				counter, _ := m.Load(0)
				*counter++
				runtime.Gosched()
			}
		})
		return
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), child+"=1", "GORACE=atexit_sleep_ms=0")
	output, err := command.CombinedOutput()
	require.Error(t, err)
	assert.Regexp(t, `(?s)DATA RACE.*race_test\.go`, string(output))
}
