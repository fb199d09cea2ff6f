//go:build bench_methods

package subject

// The methods of sync.Map that loops.go lacks. Each loop counts the calls that
// returned true.

func init() {
	loops["swap"] = func(subject any, b batch) (count int, last V) {
		m := subject.(table)
		for i, key := range b.Keys {
			previous, loaded := m.Swap(key, b.Values[b.Picks[i]&1])
			count, last = count+one(loaded), previous
		}
		return count, last
	}
	loops["loadorstore"] = func(subject any, b batch) (count int, last V) {
		m := subject.(table)
		for _, key := range b.Keys {
			actual, loaded := m.LoadOrStore(key, b.Values[0])
			count, last = count+one(loaded), actual
		}
		return count, last
	}
	loops["loadanddelete"] = func(subject any, b batch) (count int, last V) {
		m := subject.(table)
		for _, key := range b.Keys {
			value, loaded := m.LoadAndDelete(key)
			count, last = count+one(loaded), value
		}
		return count, last
	}
	loops["delete"] = func(subject any, b batch) (int, V) {
		m := subject.(table)
		for _, key := range b.Keys {
			m.Delete(key)
		}
		return 0, nil
	}
	loops["compareandswap"] = func(subject any, b batch) (count int, _ V) {
		m := subject.(table)
		for i, key := range b.Keys {
			pick := b.Picks[i] & 1
			count += one(m.CompareAndSwap(key, b.Values[pick], b.Values[1-pick]))
		}
		return count, b.Values[0]
	}
	loops["compareanddelete"] = func(subject any, b batch) (count int, _ V) {
		m := subject.(table)
		for i, key := range b.Keys {
			count += one(m.CompareAndDelete(key, b.Values[b.Picks[i]&1]))
		}
		return count, b.Values[0]
	}
	loops["clear"] = func(subject any, b batch) (int, V) {
		m := subject.(table)
		for range b.Keys {
			m.Clear()
		}
		return 0, nil
	}
	// Clear alone finds the map empty from its second call on.
	loops["store-clear"] = func(subject any, b batch) (int, V) {
		m := subject.(table)
		for _, key := range b.Keys {
			m.Store(key, b.Values[0])
			m.Clear()
		}
		return 0, nil
	}
}
