//go:build bench_xsync && bench_bytes

package subject

import "github.com/puzpuzpuz/xsync/v4"

type stringMap = *xsync.Map[string, V]

func newStringMap() stringMap        { return xsync.NewMap[string, V]() }
func (t table) Load(key K) (V, bool) { return t.m.Load(string(key)) }
