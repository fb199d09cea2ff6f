package rig

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOrderCoversTheMapWithCopiesOfItsKeys(t *testing.T) {
	const size = 70_001
	f := &fixture[string, int]{supply: supply[string, int]{key: resourceName}}
	unseen := map[string]*byte{}
	for _, key := range f.draw(ascending(size)).Keys {
		unseen[key] = unsafe.StringData(key)
	}
	require.Len(t, unseen, size)
	for _, key := range f.draw(uniform(0, size)).Keys {
		require.False(t, unseen[key] == unsafe.StringData(key))
		delete(unseen, key)
	}
	assert.Empty(t, unseen)
}
