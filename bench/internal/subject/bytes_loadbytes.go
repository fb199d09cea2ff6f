//go:build bench_loadbytes

package subject

import "github.com/concurrent/concurrent/chm"

type stringMap = *chm.Map[string, V]

func newStringMap() stringMap        { return chm.New[string, V]() }
func (t table) Load(key K) (V, bool) { return chm.LoadBytes(t.m, key) }
