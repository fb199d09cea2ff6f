//go:build bench_chm && bench_loaders

package subject

func init() {
	loops["loadorcompute"] = func(subject any, b batch) (found int, last V) {
		m := subject.(table)
		for _, key := range b.Keys {
			value, loaded := m.LoadOrCompute(key, func() V { return b.Values[0] })
			found, last = found+one(loaded), value
		}
		return found, last
	}
	if contender == "chm-plain" {
		loops["loadorcompute"] = load
	}
}
