//go:build bench_random

package subject

func init() {
	loops["random"] = func(subject any, b batch) (found int, last V) {
		m := subject.(table)
		for range b.Keys {
			_, value, ok := m.Random()
			found, last = found+one(ok), value
		}
		return found, last
	}
	loops["pop"] = func(subject any, b batch) (found int, last V) {
		m := subject.(table)
		for range b.Keys {
			_, value, ok := m.Pop()
			found, last = found+one(ok), value
		}
		return found, last
	}
}
