package typecache_test

import (
	"reflect"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/concurrent/concurrent/internal/typecache"
)

// There are more types than places among the recent ones.
func TestEveryCallerGetsTheOneValueOfItsType(t *testing.T) {
	var cache typecache.Cache[int]
	var got [4][600]*int
	var wg sync.WaitGroup
	for id := range got {
		wg.Go(func() {
			for n := range got[id] {
				got[id][n] = cache.Get(reflect.ArrayOf(n, reflect.TypeFor[byte]()), func(t reflect.Type) *int { return new(t.Len()) })
			}
		})
	}
	wg.Wait()
	for n, first := range got[0] {
		assert.Equal(t, n, *first)
		assert.True(t, first == got[1][n] && first == got[2][n] && first == got[3][n])
	}
}
