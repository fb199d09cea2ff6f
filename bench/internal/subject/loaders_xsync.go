//go:build bench_xsync && bench_loaders

package subject

func init() {
	loops["loadorcompute"] = func(subject any, b batch) (found int, last V) {
		m := subject.(table)
		for _, key := range b.Keys {
			value, loaded := m.LoadOrCompute(key, func() (V, bool) { return b.Values[0], false })
			found, last = found+one(loaded), value
		}
		return found, last
	}
}
