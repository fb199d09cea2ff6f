//go:build bench_chm && bench_bytes

package subject

import "github.com/concurrent/concurrent/chm"

type table = *chm.HashedMap[K, V]

func newTable() table { return chm.NewHashed[K, V](chm.BytesHasher()) }
