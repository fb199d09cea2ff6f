//go:build bench_xsync && bench_features

package subject

import "github.com/puzpuzpuz/xsync/v4"

func init() {
	loops["loadmany"] = loadEach
	loops["reduce"] = func(subject any, b batch) (sum int, _ V) {
		var zero V
		for _, value := range subject.(table).AllRelaxed() {
			sum += one(value != zero)
		}
		return sum, b.Values[0]
	}
	loops["insert"] = func(subject any, b batch) (int, V) {
		m := subject.(table)
		for key, value := range entries(b) {
			m.Store(key, value)
		}
		return m.Size(), b.Values[0]
	}
	loops["clone"] = func(subject any, b batch) (int, V) {
		m := subject.(table)
		clone := xsync.NewMap[K, V](xsync.WithPresize(m.Size()))
		for key, value := range m.AllRelaxed() {
			clone.Store(key, value)
		}
		return clone.Size(), b.Values[0]
	}
	loops["deletefunc"] = func(subject any, b batch) (int, V) {
		return subject.(table).DeleteMatching(func(_ K, value V) (bool, bool) { return value == b.Values[1], false }), b.Values[0]
	}
	loops["updateall"] = func(subject any, b batch) (updated int, _ V) {
		subject.(table).ComputeRange(func(_ K, value V) (V, xsync.ComputeOp) {
			updated++
			return b.Values[one(value == b.Values[0])], xsync.UpdateOp
		})
		return updated, b.Values[0]
	}

	makers["set"] = func() any { return xsync.NewMap[K, struct{}]() }
	loops["set-add"] = func(subject any, b batch) (added int, _ V) {
		set := subject.(*xsync.Map[K, struct{}])
		for _, key := range b.Keys {
			_, loaded := set.LoadOrStore(key, struct{}{})
			added += one(!loaded)
		}
		return added, b.Values[0]
	}
	loops["set-contains"] = func(subject any, b batch) (found int, _ V) {
		set := subject.(*xsync.Map[K, struct{}])
		for _, key := range b.Keys {
			_, ok := set.Load(key)
			found += one(ok)
		}
		return found, b.Values[0]
	}
}
